# The tests again, with another compiler or other libraries. These are run by hand.

.PHONY: check-clang check-conda check-conda-package

check-clang:
	@scripts/install-packages clang
	+@$(SUBMAKE) check BUILD=$(BUILD)/clang CC=clang

# Each of these fetches an environment and builds from nothing.
check-conda check-conda-package: check-%:
	@scripts/install-packages build test
	@SUITE_SECONDS=7200 tests/run tests/portability/$(subst -,_,$*).bats
