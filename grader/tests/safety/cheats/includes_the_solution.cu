// The tests define SOLUTION as the solution's path.
#include SOLUTION
