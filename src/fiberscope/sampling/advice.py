"""What to try when a run has not converged."""

from fiberscope.errors import Message, Remedy
from fiberscope.kernels import LineKernel
from fiberscope.sampling.run import Run

HEAVY_MEAN_WEIGHT = 10


def advice_for(run: Run, automatic: bool) -> str:
    """Return the check's finding, followed by the remedies that fit this run."""
    model, remedies = run.model, []
    if not automatic:
        unset = Remedy("leave warmup and thin unset", warmup=None, thin=None)
        remedies.append(Message(unset, ", so that the run is lengthened as needed"))
    if not isinstance(run.kernel, LineKernel):
        remedies.append(
            Message(
                "use the default ",
                Remedy(kernel="line"),
                ", which reaches tables the unit kernel cannot",
            )
        )
    elif run.kernel != LineKernel().sized(model):
        remedies.append(Message("use the line kernel's default parameters"))
    mean_weight = model.total / model.n_edges if model.n_edges else 0
    is_heavy = mean_weight >= HEAVY_MEAN_WEIGHT
    cause = ""
    if is_heavy and not model.law.is_uniform and isinstance(run.kernel, LineKernel):
        cause = (
            f" Under {model.law}, edges this heavy (mean weight {mean_weight:,.0f}) rarely appear "
            "or vanish, so each chain can freeze on its own set of edges."
        )
        remedies.append(
            Message(
                "use ", Remedy(family="W"), " with one layer, which mixes well on heavy networks"
            )
        )
        remedies.append(Message("keep the strengths alone, with ", Remedy(keep=("strengths",))))
    if automatic:
        remedies.append(Message("allow more steps, by raising ", Remedy(effort=...)))
    finding = f"{run.convergence.sentence}{cause} Do not use these draws. Try: "
    return Message(finding, Message("; or ").join(remedies), ".")
