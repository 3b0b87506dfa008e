"""Every compiled loop. Each module stands for a plain version, and is here for the time it saves.

`compiling` has the rules that keep their results the same in every installation.

The times are CPU times on an AMD EPYC, for a bootstrap sample of the glaucoma table (196 rows, 62
predictors). The whole roster takes about 900 ms on such a sample.

    Module          Plain version              Work timed                    Plain  Compiled
    --------------  -------------------------  -------------------------  --------  --------
    smo             SVC for each candidate     Tuning the SVM             3,700 ms     96 ms
    hartigan        A Python loop over rows    Tuning MDA                 1,100 ms     61 ms
    grower, splits  DecisionTreeClassifier     200 bagged trees             750 ms     31 ms
    hinges          lstsq for each candidate   Two forward steps of MARS    630 ms    1.1 ms
    bfgs            Dense BFGS in NumPy        One fit of the perceptron    190 ms    3.7 ms
    vectorised      The C library's exp, log   A million values              11 ms    3.4 ms

The smaller ones are given by how much longer the roster takes without them.

    Kernel                Plain version                                Roster
    --------------------  -------------------------------------------  --------
    spectral              numpy.linalg.eigh                            +13%
    votes                 numpy.cumsum over each weighting             +13%
    codebook              A Python loop over rows                      +9%
    quick_lines           discriminant.fisher_line                     +5%
    hinges.backward_pass  A Python loop over terms                     +3%
    grower.rank_columns   numpy.cumsum and put_along_axis              +2 to 4%
    softmax               scipy.special.softmax                        +2 to 3%

In the grower, `splits.tally_marked_ranks` nearly halves the time of a forest on 800 rows.
"""
