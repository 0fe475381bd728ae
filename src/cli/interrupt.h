/* How a program ends on Ctrl-C and its like. */
#pragma once

/* From now on INT, TERM, HUP and QUIT remove the drafts before they end the program. */
void interrupts_watch(void);
