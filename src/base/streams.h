/* What a program does first and last, so that trouble with its output is an error like any other,
 * and costs none of its work. A library leaves this to its host. */
#pragma once

/* From now on, writing to a closed pipe or past the limit on a file's size fails, and no longer
 * ends us. Programs that we start are as before. A standard stream that is closed stays unusable,
 * and no file that we open takes its place. */
void streams_guard(void);
/* Ends us as a closed pipe would have, which is quietly. Returns if our parent has ruled that out.
 */
void streams_end_by_pipe(void);
