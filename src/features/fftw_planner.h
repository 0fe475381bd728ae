/* A process has one FFTW planner, which a program that embeds the library may use too. Plans are
 * made and destroyed between these two calls. */
#pragma once

void planner_enter(void);
void planner_leave(void);
