"""The paragraph that says how a test was made, ready for a paper."""

from fiberscope.display import WARNING
from fiberscope.inference.wording import counted
from fiberscope.model import Model
from fiberscope.sampling import Run


def null_name(model: Model) -> str:
    """Return a short name for a null model."""
    return f"{model.law}{'' if model.constraints.holds_edges else ', strengths only'}"


def describe_null(model: Model) -> str:
    """Say what the null model keeps, and how it weighs the networks that keep it."""
    pairs = ""
    if "Pairs" in model.facts():
        pairs = f" Some pairs were held at given counts ({model.facts()['Pairs']})."
    return (
        f"The null model keeps {model.constraints.in_words(model.topology)}; "
        f"{model.loop_rule}.{pairs} Its law is {model.law}, under which {_weighting(model)}."
    )


def _weighting(model: Model) -> str:
    layers, proportional = model.layers, "a network's probability is proportional to the product of"
    if model.family == "ME":
        return f"events are distinguishable and {proportional} 1/t! over its counts t"
    if model.law.is_uniform:
        return f"all such networks{' of zeros and ones' * (model.family == 'B')} are equally likely"
    top = f"{layers}" if model.family == "B" else f"t + {layers - 1}"
    return f"{proportional} C({top}, t) over its counts t"


def describe_test(run: Run, alpha: float, tests_cells: bool) -> str:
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
    if tests_cells:
        sentences.append(
            "The two-sided p-values of cells were adjusted by the method of Benjamini and Hochberg "
            "(1995) over all allowed cells, the empty ones included."
        )
    return " ".join(sentences)
