"""The numbers by which warm-up is steered. None affects the law that is drawn.

`work` is the kernels' model of CPU time, in tens of nanoseconds. The rules' shares are in
kernels/moves/rules.py, and what counts as converged is in diagnostics/convergence.py.
"""

# Work.
SWEEP_WORK_PER_EDGE = 8  # a line update
SWEEP_OVERHEAD = 2000  # so that a tiny table's sweep is worth a call from Python
SUBSTEP_WORK = 28  # a burst of four rectangles
STEP_WORK_GUESS = 100  # on a hot rung, until it has been measured

# Starts.
START_ATTEMPTS = 8  # more seldom help, since a wrong E is then likely impossible
JITTER_PER_ATTEMPT = 0.15  # blurs the greedy order more each time
SCRAMBLE_BLOCKS = 8  # sweeps of the flat law that forget the observed table
REPAIR_SWEEPS, REPAIR_WORK_PER_EDGE = 4, 16  # a round of repair, which grows with the edges to mend
REPAIR_PROGRESS = 0.9  # repair goes on while a round leaves less than this of the distance
RELAXING_SWEEPS = 16  # an observed table releases most of its energy within these
RELAXING_TURN = 2  # sweeps' worth of bulk moves, between two nudges of θ
TIMED_SWEEPS = 2  # to measure what a step costs

# Annealing a dispersed start.
FIRST_POWER, LAST_POWER = 0.03, 0.6  # at most the first, which is nearly flat on light tables
MELTING_EVENTS = 10  # per row: the first power leaves a table about this many events' energy
POWERS_PER_LOG, MOST_POWERS = 1.5, 8  # about one for each doubling, but a ladder does this better
ANNEALING_BLOCKS, MOST_ANNEALING_BLOCKS = 2, 12

# Annealing in the search.
SOFTEST = 1 / 16  # the stiffness 1/σ² of the sampler's own default
FIRMNESS_EDGES, FIRMNESSES = 3, (0.01, 0.5)  # few edges give Δ little room, so each counts for more
LARGEST_PULL = 40  # of Δ on θ, since a melted table is far from the fiber for a while
LANDING_TRIES, LANDING_STIFFENING, LANDINGS_PER_SWEEP = 8, 4, 4  # short tries, each far stiffer

# Searching for θ.
FIRST_BLOCKS, RETUNING_BLOCKS, MOST_BLOCKS = 6, 4, 150  # spent near the fiber; spent in all
LONGEST_BLOCK = 2_000_000  # θ shows in Δ long before a huge table has been swept
PATIENT_BLOCK = 40_000  # a small table's block is lengthened to this until its E changes
LANDING_BLOCKS = 20  # a chain that has not landed by then is held off the fiber
TELLING_CHANGES = 8  # of E, in each direction; fewer say little of θ
ROOMY_SIGMAS = 8  # with this much room on both sides, the potential alone sets Δ's spread
# A large sparse table gains edges thousands of times faster than it can lose them, so one that ran
# far from the fiber would take longer to come back than θ takes to tune.
LEASH_SIGMAS = 6
# When E is the least or greatest possible, Δ cannot average 0. Aiming just off the fiber keeps θ
# bounded, and the chain leaving.
ONE_SIDED_AIM = 0.75
LEAST_ON_FIBER, MOST_ON_FIBER = 0.02, 0.95  # of substeps; between them bridges leave and return
NEAR_SIGMAS = 2  # a roomy chain whose mean Δ is within these comes back soon enough
LEASHED_NEAR_SIGMAS, LEASHED_NOISE = 3, 1.5  # the same for the leashed signal, which is noisier
NEWTON_GAIN, LEAST_VARIANCE = 0.5, 0.5  # damped, since one block's mean and variance are noisy
SHORTEST_STRIDE, FIRST_STRIDES = 0.25, (0.5, 32.0)
FIRST_STRIDE_PER_THETA = 0.03  # a steep θ is far off in proportion
CLOSING_RATIO = 0.8  # an error that shrinks by this is on its way back
BRACKET_PATIENCE = 3  # strides in one direction, after which a bracket is taken to have moved
# No change of one edge costs more than moving a whole strength does.
THETA_BOUND, THETA_BOUND_PER_EVENT = 50.0, 30.0
TRIAL_POINTS, TRIAL_SLACK = 8, 4  # a new θ is dropped if these cost so many times the plan

# Following θ through warm-up.
NUDGE_WORK = 300_000  # between nudges, which then cost a few percent
FOLLOWING_GAIN = 0.4
# Heavy edges differ so much in cost that only a change in proportion to θ restores balance.
PUSH_PER_THETA, SCARCE_STRIDE, SCARCE_STRIDE_PER_THETA = 0.15, 1.5, 0.1
SCARCE_THETA = -1  # below this, E is less than the law would choose
SHARE_ABOVE = 0.3  # of substeps: where edges are scarce, supports change through extra ones
PRIOR_SUBSTEPS = 100  # a few substeps say little, so shares are shrunk as if these were on target
FLAT_THETA_SLACK = 2  # under a uniform law no edge is worth more than this plus log(total)
MOST_UNDONE, LEAST_RHO = 0.5, 0.01  # of substeps; of steps
RHO_DOWN, RHO_UP = 0.5, 1.1  # waste costs more than a few bridges too few

# Held degrees. Δ is never negative, and θ must outweigh the many places for a stray degree.
DEGREE_SWEEPS = 4  # in a block, since most moves must leave the degrees alone
STRAY_TILT_PER_LOG = -2.0  # of the edges: about the θ of the flat law, until the cap limits it
BRIDGED_EDGES, LEAST_BRIDGED = 100, 0.1  # ρ falls past this size, since strays then seldom meet
FEW_SHARED_EDGES = 200  # larger tables have more shared partners, and a ladder costs them far more
LEAST_PULL = 0.1  # θ stays below minus this, so that 0 can mean that it was never tuned
LANDING_TILTS, LANDING_STEPS = (-1.0, -16.0), 40  # a built table is cooled onto the fiber by these

# Fitting γ.
GAMMA_BLOCKS, MOST_GAMMA_BLOCKS = 24, 200  # spent once γ is bracketed; spent in all
GAMMA_TURNS = 3  # changes of direction, after which γ is taken to be bracketed
FIRST_GAMMA_STRIDE, STRIDE_GROWTH, STRIDE_DECAY = 0.5, 1.3, 0.6
GAMMA_FORESIGHT = 2  # blocks; the cost lags behind γ, which would otherwise swing ever wider
GAMMA_TRUST = 0.5  # of γ: the longest step
# In standard deviations of a draw's mean cost. From the first, one Newton step is accurate. The
# second is about two standard errors of a pilot's estimate.
PILOT_MISS, SAMPLING_MISS = 1.0, 0.2
MOST_REFITS = 20  # stages that are repeated for γ alone

# The ladder. Chains cross barriers by themselves while an edge costs less than −STEEP_TILT. Larger
# tables have more ways across, and a lower θ from their size alone, so the mark moves with size.
STEEP_TILT, STEEP_TILT_PER_LOG, STEEP_TILT_EDGES = -7.0, -1.5, 30
HOTTEST_COST = 4.0  # of an edge, on the last rung
FLAT_TILT = -2.0  # a first guess at θ as β goes to 0
# Energy spreads by about √(E/2)/β. With these many rungs about half of the swaps are accepted.
RUNGS_PER_SPREAD, MOST_REFUSED = 0.8, 0.5
# A round trip takes work in proportion to rungs² × edges. Past this, a run's budget buys too few.
LARGEST_LADDER, MOST_RUNGS = 400_000, 128
# A rung's table changes basin with each swap, so θ is often wrong for it. Its bridges are kept
# short, since one that is undone has only wasted its work.
RUNG_SIGMA, RUNG_CAP = 1.5, 1000
TURN_WORK_PER_EDGE = 12  # a hot rung's turn is one and a half sweeps
SCANS_PER_TRIP_AND_RUNG = 8  # as measured on real webs
TELLING_OFFERS = 12  # of a swap; fewer say little of its rate
# The hot rungs' work, as a multiple of the coldest's, starts low and grows with the pilots, so
# that a model which mixes by itself pays little for its round trips. It stops short of equal turns,
# since the coldest rung's pool does much of the mixing; only a lack of trips takes it further.
LEAST_HOT_WORK, MOST_HOT_WORK, WORK_PER_EDGE_AT_PARITY = 0.2, 4.0, 400

# Bulk moves.
LEAST_BULK_EDGES = 120  # a smaller table has too few steps between its points
DENSE_BASINS = 0.03  # with basins past this density, runs of trades seldom return to the fiber
# A point's work for each edge, and the share of it that goes to bulk moves.
BULK_SHARES = (60, 200, 600, 900), (0.9, 0.55, 0.45, 0.25)
# Whoever gives the number of steps has chosen a time, which bulk moves at most double.
GIVEN_BULK_WORK, MOST_BULK_GUESSES = 1, 4  # times a step's work; for one point
TURNS_PER_EDGE, LONGEST_TURN = (1, 24), 12_000_000  # the least and the most work of a turn

# The schedule.
PILOT_POINTS, WARMUP_POINTS = 128, 64  # enough for a rough τ; enough for a live view
FIRST_PILOT_OVERHEAD = 1000  # work per point, beyond one sweep
PILOT_ESS, PILOT_RHAT = 20, 1.06  # per chain: a pilot that has these knows τ well enough
AIMED_ESS = 30  # per chain, for the next pilot
# Chains among basins with no ladder are frozen if a pilot as long as so many of the slowest draws
# has no more ESS per chain than chains that stand apart. One that could converge would have four.
FROZEN_DRAWS, FROZEN_ESS = 5.3, 1.6
HOPEFUL_ESS = 30  # per chain, that a failed run among basins promises at the longest spacing
HOPELESS_STAR_SHORTFALL = 100  # chains that can find their stars have less after two pilots
SHORT_STRETCH, LONG_STRETCH = 2, 4  # from one stage to the next
ESS_ERROR = 1.5  # the bias of the least ESS, over its square root
TELLING_WORTH = 0.85  # of a point, as ESS; more cannot be told from independence
THIN_PER_TAU = 1.2  # draws are then close to independent
INDEPENDENT_SHARE = 0.5  # of the points, as ESS; with less the run is lengthened
NEAR_RHAT = 1.03  # a run that fails with less, and has ESS to spare, is extended
SPARE = 1.7  # the margin for round trips and for the ESS of cells, which are both noisy
# The most work for one draw, which sets how soon a hopeless run is given up: some tens of seconds,
# until a large table's needs pass that.
BUDGET_PER_SMALL_EDGE, MODEST_BUDGETS, BUDGET_PER_EDGE = 30_000, (400_000, 2_400_000), 450
TEMPERED_BUDGET = 2  # times that, since the hot rungs take most of it
BULK_BUDGET = 1.35  # times that, so that the steps themselves keep all of theirs
POINT_WORK_PER_EDGE, POINT_OVERHEAD = 200, 100_000  # closer than this, points add nothing
RECORDING_OVERHEAD = 64  # the work of recording a point, beyond its edges
PARK_WORK, PARK_CELLS = 100_000_000, 1 << 22  # about a second, or some tens of megabytes
