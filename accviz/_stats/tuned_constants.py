"""The small-sample corrections that were tuned by simulation, and not derived.

Each names the test that holds it to its error rate. Run `make simulate` after changing one.
"""

from math import inf

# The delta method adds this many right rows in all, and as many wrong ones, shared among the
# classes. Agresti and Coull (1998) add two of each to a proportion.
# See `test_intervals_cover_92_to_98_percent_of_the_time`.
PSEUDO_COUNT = 1.75

# With m positives, the influence function understates the variance of average precision by about
# m / (m + this). See `test_intervals_cover_92_to_98_percent_of_the_time`.
UNSEEN_POSITIVES = 8

# With fewer effective rows than this, a class's influences say too little of its own ROC AUC.
# See `test_a_rare_class_that_is_hard_seldom_lifts_the_low_end_over_the_truth`.
RARE_CLASS = 6

# Under `prevalence=` each negative may stand for many, and the sample may by luck have none among
# its highest scores. The lower limit of average precision allows for this many.
# See `test_intervals_cover_and_are_not_wide`.
UNSEEN_NEGATIVES = 1

# A small sample often lacks the rare, confident errors that make up much of a good model's loss. So
# the upper limit adds half a row whose true class was given a probability of 0.1, which has these
# losses. See `test_intervals_cover_92_to_98_percent_of_the_time`.
UNSEEN_LOSS = {"log_loss": 2.3, "brier": 0.81}

# A cell that is empty in the sample need not be so in new rows. Jeffreys's upper limit for a count
# of 0 is about this many rows, and each limit of a total cost allows for them. However skewed the
# total, it keeps these degrees of freedom.
# See `test_the_intervals_of_cost_and_saving_cover_92_to_98_percent`.
UNSEEN_ROWS = 2.5
MIN_DEGREES_OF_FREEDOM_OF_TOTAL = 10
# Where prices have a long tail, those rows are up to this many times as dear as they seem.
MAX_TAIL_FACTOR = 4

# A sample that looks good by luck also shows too little of how whole groups go wrong together. So a
# guarantee allows for this many more groups whose rows are perfectly correlated.
# See `test_a_guaranteed_recall_holds_and_is_still_given`.
UNSEEN_GROUPS = 1.5

# Where a sequence of tests may start, as multiples of the fewest rows that could prove the minimum,
# and the share of alpha that each start gets. Few rows prove little, but are the only hope of a
# model that meets the minimum only at its very top; many rows prove one that is met narrowly. For
# most models, 6 is near the best single start.
# See `test_precision_gets_an_answer_that_averages_at_most_77_percent`.
MAIN_START = 6.0
SEQUENCE_STARTS = [
    (2, 0.05),
    (MAIN_START, 0.85),
    (25, 0.04),
    (100, 0.02),
    (1000, 0.02),
    (inf, 0.02),
]

# Cross-validation multiplies every variance by this. Where a learner finds only noise, each pair of
# rows counts twice: one trains and the other is tested, and then the reverse. A learner that varies
# little with its training rows needs less. See `test_intervals_hold_the_learners_true_figures`.
CROSS_VALIDATION_FACTOR = 2.0
# These metrics move with the number of rows that a learner flags. For a learner with no skill, its
# training rows add this many times the variance of the test rows.
UNSTEADY_THRESHOLD = {
    "flag_rate": 4.5,
    "recall": 2.6,
    "specificity": 2.6,
    "false_positive_rate": 2.6,
    "f1": 2.0,
}

# Every resample overfits the same noise as the rows do, so the bootstrap finds too little optimism.
# It is multiplied by this. See `test_a_tuned_threshold_seldom_passes_a_check_falsely`.
OPTIMISM_FACTOR = 1.5
# For one threshold over many labels, it finds still less of the true optimism.
OPTIMISM_FACTOR_OF_LABEL_SETS = 2.2
# Every candidate threshold lies on a positive, which on new rows it would not. That matters little
# to one threshold, but adds up over many labels. So this much of each such row is not counted.
BOUNDARY_ROWS = 0.7

# A shock that lingers for days makes neighbouring blocks of time alike, so that they show too
# little of it. Its variance is multiplied by 1 plus this times its share of a block's variance, so
# that a small one, which may be chance, costs little power.
# See `test_a_steady_year_raises_nothing`.
LINGERING_SHOCKS = 2.0

# A few unlucky rows can move a guaranteed threshold far, so a metric at that threshold has heavy
# tails: about those of Student's t with these degrees of freedom.
# See `test_equal_models_seldom_differ_under_a_goal`.
DEGREES_OF_FREEDOM_OF_GUARANTEE = 6

# A few groups may go far more wrong than their intraclass correlation suggests, and the search for
# weak segments looks for just such tails. It multiplies the correlation by this.
# See `test_noise_that_describes_groups_seldom_gives_a_segment`.
CORRELATION_MARGIN = 1.5

# An interval's allowance for few groups wears off with more, but new groups also bring larger ones.
# So `rows_needed` counts on the narrowing that copies of the groups show, raised to this power.
# See `test_the_width_lands_within_10_percent_in_the_median`.
NARROWING_POWER = 0.5
