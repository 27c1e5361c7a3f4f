// A test program is a set of scenarios. Its first argument chooses one.
#include <cstdio>
#include <cstring>
#include <initializer_list>

#define EXPECT(condition) \
    ((condition) ? (void)0 : (void)printf("line %d: expected %s\n", __LINE__, #condition))

struct Scenario {
    const char *name;
    void (*run)();
};

inline int run_scenario(const char *name, std::initializer_list<Scenario> scenarios) {
    for (const Scenario &scenario : scenarios) {
        if (strcmp(scenario.name, name) != 0) continue;
        scenario.run();
        puts("done");
        return 0;
    }
    return 1;
}
