# make fuzz [TARGETS="names mtl"] [RUNS=100000] [SEED=1] builds with clang, in a folder of its own.
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz fuzzers

fuzz:
	@scripts/install-packages build fuzz
	+@$(SUBMAKE) fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)'
	@BUILD=$(BUILD)/fuzz tests/fuzz/run $(TARGETS)

fuzzers: $(FUZZERS)

$(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(LIBTILE)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@
