# Where the machine lacks the Check library, the C suites use a copy unpacked under build/.
ifeq ($(CHECK_LIBS),)
CHECK_COPY := build/check
CHECK_CFLAGS = -isystem $(CHECK_COPY)/usr/include
CHECK_LIBS = $(CHECK_COPY)/lib/libcheck_pic.a $(CHECK_COPY)/lib/libsubunit.a -pthread -lrt

$(C_SUITES:$(BUILD)/tests/%=$(BUILD)/obj/grader/tests/native/suites/%.o) $(C_SUITE_SUPPORT) tidy: \
    | $(CHECK_COPY)/lib/libsubunit.a

$(CHECK_COPY)/lib/libsubunit.a:
	@grader/tools/scripts/fetch-check $(CHECK_COPY) $(CHECK_ARCHITECTURE)
endif
