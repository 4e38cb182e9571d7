BENCH_PROGRAMS := $(addprefix $(BUILD)/tests/bench/,deflate_strips serial_share)

test-programs: $(BENCH_PROGRAMS)

$(BENCH_PROGRAMS): $(BUILD)/tests/bench/%: $(BUILD)/obj/tests/bench/%.o $(LIBTILE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@
