"""Why a run has not converged, as far as the run itself shows, and what to try."""

from fiberscope.errors import Message, Remedy
from fiberscope.kernels import LineKernel
from fiberscope.sampling.run import Run
from fiberscope.tuning.ladder import has_basins


def advice_for(run: Run, automatic: bool) -> str:
    """Return the check's finding, followed by the cause and the remedies that fit this run."""
    model, kernel, remedies = run.model, run.kernel, []
    if not automatic:
        unset = Remedy("leave warmup and thin unset", warmup=None, thin=None)
        remedies.append(Message(unset, ", so that the run is lengthened as needed"))
    if not isinstance(kernel, LineKernel):
        reason = ", which reaches tables the unit kernel cannot"
        remedies.append(Message("use the default ", Remedy(kernel="line"), reason))
    elif kernel != LineKernel().sized(model):
        remedies.append(Message("use the line kernel's default parameters"))
    if automatic:
        remedies.append(Message("allow more steps, by raising ", Remedy(effort=...)))
    advice = Message("Do not use these draws. Try: ", Message("; or ").join(remedies), ".")
    # A run of a chosen length may just have been too short, whatever its model.
    if not (automatic and has_basins(model, run.counters.tilts.min(initial=0))):
        return Message(run.convergence.sentence, " ", advice)
    return Message(
        f"{run.convergence.sentence} Under {model.law}, this network has so few edges for its "
        f"counts that a chain seldom changes them{_tempering(run)}. ",
        advice,
        " With ",
        Remedy(family="W"),
        " and one layer, or with ",
        Remedy(keep=("strengths",)),
        ", heavy networks mix well. But each of those is another hypothesis, not a faster way to "
        "the same answer.",
    )


def _tempering(run: Run) -> str:
    if run.convergence.round_trips is not None:
        return ", even with tempering"
    if isinstance(run.kernel, LineKernel) and run.kernel.tempering:
        return ", and it is too large to temper at this effort"
    return ", and tempering is off"
