"""The paragraph that says how a test was made, ready for a paper."""

from fiberscope.display import WARNING
from fiberscope.inference.pvalues import draws_worth
from fiberscope.inference.wording import counted, figure
from fiberscope.kernels.problem import MEAN_COST
from fiberscope.model import Model
from fiberscope.sampling import Run


def null_name(model: Model) -> str:
    """Return a short name for a null model."""
    held = model.constraints
    kept = (
        ", degrees held" if held.holds_degrees else "" if held.holds_edges else ", strengths only"
    )
    return f"{model.law}{kept}{', with costs' if model.costs else ''}"


def loop_clause(model: Model) -> str:
    """Return the rule on self-loops as the end of a sentence, where there can be any."""
    return f"; {model.loop_rule}" * model.topology.is_one_mode


def describe_null(model: Model) -> str:
    """Say what the null model keeps, and how it weighs the networks that keep it."""
    pairs = ""
    if "Pairs" in model.facts():
        pairs = f" Some pairs were held at given counts ({model.facts()['Pairs']})."
    loops = (
        " Each event on a self-loop halves that." if model.loop_slope and model.self_loops else ""
    )
    costs = f" Each event is then weighed by exp(−γ × {model.costs})." if model.costs else ""
    return (
        f"The null model keeps {model.constraints.in_words(model.topology)}"
        f"{loop_clause(model)}.{pairs} Its law is {model.law}, under which {_weighting(model)}."
        f"{loops}{costs}"
    )


def assumption(model: Model) -> str:
    """Say what the law takes chance to be, in words that need no formula."""
    if model.family == "ME":
        claim = (
            "each event, such as one visit, finds its pair independently of the others, so a pair "
            "that has met is no likelier to meet again"
        )
    elif model.family == "W":
        likely = "every table of counts is equally likely, which means that " * model.law.is_uniform
        claim = (
            f"{likely}events come in clumps: a pair that has met is likelier to meet again, so "
            "very heavy links arise by chance"
        )
    elif model.law.is_uniform:
        claim = (
            "a pair is either linked or not, and every table of zeros and ones is equally likely"
        )
    else:
        claim = (
            f"each pair has {model.layers:,} chances of an event, such as so many surveys, "
            "and each chance gives at most one"
        )
    return f"{model.law} assumes that{', cost aside,' if model.costs else ''} {claim}."


def model_notes(run: Run, gamma_is_fitted: bool) -> tuple[str, ...]:
    """Return what could mislead a reader who knows only the null model's name."""
    model, notes = run.model, []
    is_binary = model.observed is not None and model.observed.total == model.observed.n_edges > 0
    if is_binary and not model.constraints.holds_edges and model.law.ceiling > 1:
        notes.append(
            "The observed table holds only zeros and ones, but this null model keeps the strengths "
            "alone, so its draws have counts above 1 and fewer links. For presence and absence, "
            "keep the degrees too."
        )
    has_loop_factor = model.loop_slope and model.self_loops
    if is_binary and model.constraints.holds_edges and not has_loop_factor:
        notes.append(
            "The observed table and every draw hold only zeros and ones, so each node keeps its "
            "number of partners, and ME, W and B are the same null model."
        )
    if model.costs and model.observed and model.gamma is not None:
        observed, drawn = model.costs.mean(model.observed), float(run.trace[MEAN_COST].mean())
        origin = "fitted to the observed mean cost" if gamma_is_fitted else "given"
        notes.append(
            f"The cost of an event is {model.costs}, and γ = {figure(model.gamma)} was {origin}. "
            f"The mean cost is {figure(observed)} in the observed network and {figure(drawn)} in "
            "the draws."
            + " Because γ was fitted to this same network, the p-values are approximate."
            * gamma_is_fitted
        )
    return tuple(notes)


def _weighting(model: Model) -> str:
    layers, proportional = model.layers, "a network's probability is proportional to the product of"
    if model.family == "ME":
        return f"events are distinguishable and {proportional} 1/t! over its counts t"
    if model.law.is_uniform:
        return f"all such networks{' of zeros and ones' * (model.family == 'B')} are equally likely"
    top = f"{layers}" if model.family == "B" else f"t + {layers - 1}"
    return f"{proportional} C({top}, t) over its counts t"


def describe_test(
    run: Run, notes: tuple[str, ...], alpha: float, tests_cells: bool, tests_entries: bool
) -> str:
    """Return the methods paragraph."""
    model, n_draws = run.model, run.chains * run.draws
    size = ", ".join(counted(len(each), word) for word, each in model.topology.node_sets.items())
    settings = run.kernel.to_dict().items()
    parameters = ", ".join(f"{k} = {v}" for k, v in settings if k != "name" and v is not None)
    sentences = [
        f"The observed {model.kind} network ({size}, total weight {model.total:,}) was compared "
        f"with {n_draws:,} random networks drawn by Markov chain Monte Carlo with fiberscope "
        f"{run.version} (seed {run.seed}).",
        *(note.removeprefix(WARNING) for note in model.nodes.notes),
        describe_null(model),
        assumption(model),
        *notes,
        f"Each of {run.chains} chains of the {run.kernel.name} kernel ({parameters}) gave "
        f"{counted(run.draws, 'draw')}, {counted(run.thin, 'step')} apart, after "
        f"{counted(run.warmup, 'step')} of warm-up.",
        "Convergence was checked on every tested statistic and on the sampler's own observables, "
        "by rank-normalised split R̂ and bulk effective sample size (ESS; Vehtari et al. 2021).",
        run.convergence.sentence,
        "One-sided p-values are (1 + count)/(1 + n), where count is the number of the n draws at "
        "least as extreme as the observed value, with ties counted in both tails. The two-sided "
        f"p-value is twice the smaller, at most 1; it was judged at the level {alpha:g}, without "
        "adjustment for the number of statistics. The standardised effect size (SES) is "
        "(observed − null mean)/null sd.",
    ]
    families = ["all allowed cells, the empty ones included"] * tests_cells
    families += ["the entries of each statistic that has several"] * tests_entries
    if families and draws_worth(run) < n_draws:
        sentences.append(
            f"False discoveries were controlled over {', and over '.join(families)}, by the method "
            "of Benjamini and Hochberg (1995), with the correlated draws counted at their ESS."
        )
    elif families:
        sentences.append(
            f"False discoveries were controlled over {', and over '.join(families)}, by pooling: "
            "each value was scored for how far into either tail it lies, and q is the mean number "
            "of scores at least as high in a network, the observed one counted among the draws, "
            "over the number k in the observed network, taken as k − √k/2. No q is below its own "
            "two-sided p-value."
        )
    return " ".join(sentences)
