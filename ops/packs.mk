# The priors and the benchmarks of `teach` and `adapt`. They read the corpora in ../shared/data.

PRIOR_SOURCE = $(addprefix ../shared/data/hipe/,hipe2020-train-de.tsv hipe2020-train-fr.v0.9.tsv hipe2020-dev-en.tsv)

.PHONY: priors bench-packs

priors: build ## Learn models/priors anew; needed whenever the bundled model changes
	$(DATELINE) prime $(PRIOR_SOURCE) -o models/priors

bench-packs: build ## Measure the F1 of teach and adapt, their time, and a pack's false mentions
	$(PYTHON) -m benches.packs.accuracy teach adapt
	$(PYTHON) -m benches.packs.cost
