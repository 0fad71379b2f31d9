"""What to try when a run has not converged."""

from fiberscope.kernels import LineKernel
from fiberscope.sampling.run import Run

HEAVY_MEAN_WEIGHT = 10


def advice_for(run: Run, automatic: bool) -> str:
    """Return the check's finding, followed by the remedies that fit this run."""
    model, remedies = run.model, []
    if not automatic:
        remedies.append("leave warmup and thin unset, so that the run is lengthened as needed")
    if not isinstance(run.kernel, LineKernel):
        remedies.append(
            "use the default kernel='line', which reaches tables the unit kernel cannot"
        )
    elif run.kernel != LineKernel().sized(model):
        remedies.append("use the line kernel's default parameters")
    mean_weight = model.total / model.n_edges if model.n_edges else 0
    is_heavy = mean_weight >= HEAVY_MEAN_WEIGHT
    cause = ""
    if is_heavy and not model.law.is_uniform and isinstance(run.kernel, LineKernel):
        cause = (
            f" Under {model.law}, edges this heavy (mean weight {mean_weight:,.0f}) rarely appear "
            "or vanish, so each chain can freeze on its own set of edges."
        )
        remedies.append("use family='W' with one layer, which mixes well on heavy networks")
        remedies.append("keep the strengths alone, with keep=('strengths',)")
    if automatic:
        remedies.append("allow more steps, by raising effort=")
    return (
        f"{run.convergence.sentence}{cause} Do not use these draws. Try: {'; or '.join(remedies)}."
    )
