"""What every term in the app means. Help bubbles and the Glossary button both read this."""

GLOSSARY = {
    "95% band": "Where the sampled probability would be expected to settle. It is widened to "
    "allow for the correlation between successive draws.",
    "agreement": "Whether the draws match the exact law. The pool agrees only if each chain does "
    "alone, because chains stuck on different islands can pool to the right answer.",
    "arrival": "An independent walk that comes to rest on an attractor. Clones of a walk count "
    "once.",
    "attractor": "A region of the fiber where chains settle. Two chains share one when they occupy "
    "the same cells about equally often.",
    "bridge": "An excursion through tables with the wrong edge count or degrees. It counts as one "
    "step if it returns to the fiber, and is undone if it reaches the cap first.",
    "budget": "The most substeps that all the walks of a search may take together. Left empty, "
    "it grows with the network.",
    "cap": "The most substeps that a bridge may take before it is undone. Left empty, it is 16 for "
    "the unit kernel. For the line kernel it is 20,000, and more on very large networks.",
    "cell occupancy": "How often a cell holds an edge, among the tables drawn. In a large network "
    "each square averages a block of cells.",
    "chain": "One walk over the fiber. Chains start far apart, so their agreement is evidence.",
    "class": "A set of tables that the kernel can move between. A chain never leaves its class, "
    "so a fiber with several is not sampled correctly.",
    "collapse": "The explorers' energies have mixed (R̂ is near 1). When sampling that is what you "
    "want; in a search it means that they have stopped finding anything new.",
    "convergence": "The run passes when every observable has R̂ near 1 and enough effective draws, "
    "and all chains share one attractor. It is evidence, never proof.",
    "cost": "What one event costs on a pair, such as the distance between two places. With costs "
    "the null model makes dear pairs rarer, so that nearness alone is no longer a finding.",
    "D": "How far a table is from the held degrees: half the sum of each node's missing or extra "
    "partners. It is 0 on the fiber.",
    "degree": "A node's number of partners. Keeping every node's degree keeps the number of edges "
    "too, and leaves only who links to whom, and how heavily, to chance.",
    "depth": "The lowest energy seen on an attractor, here given as its excess over the deepest.",
    "dominance": "One attractor is deeper than any other seen, its chains have mixed, and it "
    "holds more chains than any rival. A deeper one may still exist.",
    "draw": "A table kept after warm-up. Draws are spaced far enough apart to be nearly "
    "independent.",
    "E": "The number of edges: the pairs whose count is not zero.",
    "effort": "Multiplies the steps that a run may take to converge before it gives up.",
    "energy": "Minus the logarithm of a table's weight. The lower it is, the more probable the "
    "table.",
    "epoch": "One round of a search: each walk is heated, cooled and left to rest, and then the "
    "verdicts steer it.",
    "ESS": "Effective sample size: how many independent draws the correlated ones are worth.",
    "exact law": "The probability of each table, found by listing the whole fiber and weighing "
    "each table with exact arithmetic. It shares no code with the sampler.",
    "explorer": "A walk of a search that does not hold the deepest attractor. Its job is to find "
    "others.",
    "false discovery": "A cell called significant by chance. Of the cells whose adjusted p-value, "
    "q, is at most 0.05, about 5% at most are expected to be false.",
    "fiber": "All the tables of counts with the given strengths and exactly the given number of "
    "edges or, if those are kept, the given degrees.",
    "kernel": "The rule that moves a chain. The unit kernel shifts one event at a time; the line "
    "kernel can shift many at once. Both sample the same law.",
    "ladder": "A chain's replicas, one on each rung. The lowest rung has the model's own law, and "
    "each higher one a flatter law, on which a replica can cross between basins.",
    "law": "How probable each network is. ME: each event falls on a pair independently, as visits "
    "or trips do. W: with one layer, all networks are equally likely. B: a pair holds at most one "
    "event for each layer, as when a count is the number of days on which it was seen.",
    "layers": "M, for the laws B and W: how many parallel layers share a cell's events. Left "
    "empty, it is 1 for W, and as large as the largest count for B.",
    "leave": "Explorers whose energies have mixed, or who crowd the deepest attractor, are "
    "melted and start afresh.",
    "leftover mass": "The estimated chance that the next arrival finds a new attractor: the "
    "share of arrivals that are alone at theirs. A tiny, deep basin adds almost nothing to it.",
    "mean cost": "The cost of all events together, over their number. γ is fitted so that the "
    "draws have the observed one on average.",
    "noise floor": "The mean distance from the law of a perfect sampler with as many independent "
    "draws. Correlated draws stay somewhat above it, but fall at the same rate.",
    "null model": "Random networks that keep some features of yours, such as its strengths and "
    "its number of edges. What they reproduce needs no other explanation.",
    "observable": "A number measured on every table, to tell whether the chains agree.",
    "occupant": "An independent walk that is on an attractor now.",
    "oracle": "A list of every table of a tiny fiber, which gives exact answers to check against.",
    "p-value": "The share of draws at least as extreme as the observed network, which counts as "
    "one of them. The two-sided p is twice the smaller of the lower and the upper.",
    "pace": "Slows the run for the eye. It does not change the draws.",
    "projection": "A fixed random weighting of the cells. It changes whenever the table does.",
    "proposal ratio": "The chance of proposing the reverse move, over that of proposing this "
    "one. It corrects for picking corners among the edges only.",
    "prune": "An explorer that is not among the best is dropped. It joins the deepest attractor "
    "or starts afresh.",
    "replica": "One of a chain's copies. Neighbours on the ladder swap rungs now and then, and "
    "only the one on the lowest rung gives draws.",
    "round trip": "A replica's journey from the hottest rung to the lowest and back. Each one "
    "brings the chain a table that owes nothing to where it was.",
    "R̂": "Compares the spread between chains with the spread within them. It nears 1 as they "
    "agree.",
    "seed": "Fixes the random numbers: the same settings and seed give the same draws.",
    "self-loops": "Whether a node may have events with itself. In an undirected network each adds "
    "two to its strength.",
    "SES": "Standardised effect size: how many of the null's standard deviations the observed "
    "value lies above its mean.",
    "spectral gap": "One minus the second eigenvalue of the transition matrix. A chain forgets "
    "its start in about 1/gap steps; at 0 it never does.",
    "stall": "An explorer's last descent found nothing lower, so it starts afresh.",
    "step": "One local move or one whole bridge. A chain is on the fiber after every step.",
    "strength": "A node's total count: the sum of its row or of its column.",
    "strengths only": "A null model that leaves the number of edges free. Its draws are usually "
    "denser than a real network, which alone can shift a statistic.",
    "substep": "One proposed move, on the fiber or during a bridge.",
    "swap rate": "The share of offers to swap that two neighbouring rungs accept. A rate near 0 "
    "cuts the ladder in two.",
    "tempering": "Gives each chain a ladder of hotter replicas, if the model can have separate "
    "basins. Without it, chains in one basin can agree on a wrong answer.",
    "total variation": "Half the summed differences between sampled and exact probabilities: 0 "
    "for a perfect match, 1 for no overlap.",
    "trade": "A move in which two nodes share out their partners' events afresh, and no other "
    "node's links change.",
    "walk": "One chain of a search. It is heated, cooled and steered, so its tables are no draws "
    "from the law.",
    "warm-up": "The first part of a run, in which chains forget their starts and the kernel is "
    "tuned. Its tables are not kept.",
    "weight ratio": "How much more probable the proposed table is. Under ME it is the product of "
    "the two counts that give, over that of the two that take, once they have grown.",
    "γ": "Each event is weighed by exp(−γ·cost). Left empty, γ is fitted so that the draws have "
    "the observed mean cost.",
    "λ": "How hard the unit kernel's bridges are pulled back: each edge too many or too few "
    "multiplies a table's weight by exp(−λ).",
    "ρ": "The share of steps that attempt a bridge. At 0 the chains never leave the fiber.",
    "σ": "How far, in edges, the line kernel's bridges tend to stray from the fiber. Left empty, "
    "it is 4, and less on networks of over 1,000 nodes.",
    "Σ 1/t": "The sum of the edges' inverse counts. It follows the lightest edges.",
    "Σ k·k": "The sum over edges of the product of their ends' degrees. It follows who links to "
    "whom.",
    "Σ k²": "The sum of squared degrees. It follows how unevenly the edges are shared out.",
    "Σ t²": "The sum of squared counts. It follows the heaviest edges.",
}

# The term for each of the sampler's observables.
OBSERVABLE_TERMS = {
    "energy": "energy",
    "sum_t2": "Σ t²",
    "sum_inverse_t": "Σ 1/t",
    "sum_k2": "Σ k²",
    "sum_k_row_k_col": "Σ k·k",
    "projection": "projection",
    "mean_cost": "mean cost",
}
