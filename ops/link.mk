.PHONY: bench-linking bench-linking-end-to-end

bench-linking: build ## Score linking on the dev sets' gold mentions, with ablations; needs ../shared
	$(PYTHON) benches/linking.py

bench-linking-end-to-end: build ## Score linking behind recognition, and measure its share of the time
	$(PYTHON) benches/linking.py --end-to-end
