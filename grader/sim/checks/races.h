// What the race check's files share.
#ifndef SIM_CHECKS_RACES_H
#define SIM_CHECKS_RACES_H

#include "sim/checks/doubts.h"
#include "sim/checks/order.h"
#include "sim/checks/shadow.h"

typedef enum {
    RACE_PLAIN,
    RACE_SAME_VALUE,
    RACE_NO_WRITER_FENCE,
    RACE_NO_READER_FENCE,
    RACE_NARROW_SCOPE
} RaceCause;

// One lane's access to one cell.
typedef struct {
    Access *access;
    uint32_t lane;
    uint64_t at;
    bool is_redundant;  // a store that has raced only to write the value already there
} Touch;

// conflicts.c: what follows when `lanes` of an earlier access are not ordered before a touch.
void conflict_read_after_write(const Touch *read, const Record *write, LaneMask lanes);
void conflict_write_after_write(const Touch *write, const Record *earlier, LaneMask lanes);
void conflict_write_after_read(const Touch *write, const Record *read, LaneMask lanes);

// race_reports.c. `doubt->detail` is a RaceCause, plus RACE_IN_SHARED.
enum { RACE_IN_SHARED = 0x100 };
void report_race(Sim *sim, const Doubt *doubt, Use use, const Instruction *user);

// overtaken.c
void overtaken_note(const Touch *write, const Record *read, LaneMask lanes, const Doubt *race);
void overtaken_mark(Access *load);

#endif
