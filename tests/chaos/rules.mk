# make chaos [JOBS=10000] [SEED=1]
.PHONY: chaos

chaos:
	@scripts/install-packages build run test
	+@$(SUBMAKE) all $(BUILD)/tests/chaos/refresh_path
	@tests/chaos/run $(or $(JOBS),10000) $(or $(SEED),1) $(STORAGE)

test-programs: $(BUILD)/tests/chaos/refresh_path

$(BUILD)/tests/chaos/refresh_path: $(BUILD)/obj/tests/chaos/refresh_path.o $(LIBTILE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@
