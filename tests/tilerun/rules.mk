test-programs: $(BUILD)/tests/tilerun/hold_cut

$(BUILD)/tests/tilerun/hold_cut: $(BUILD)/obj/tests/tilerun/hold_cut.o $(LIBTILE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@
