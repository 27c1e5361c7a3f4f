# The launcher that confines the compiler. It is built whenever the judge is, and lies beside it.
CONFINE := $(BUILD)/libexec/reducelab-confine
CONFINE_OBJECTS := $(patsubst %,$(BUILD)/obj/grader/native/judge/confine/%.o,confine_main filter landlock process)

$(CONFINE): $(CONFINE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $^ -o $@

$(JUDGE): | $(CONFINE)
