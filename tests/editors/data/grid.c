/* Each emoji is four bytes, two UTF-16 units and one character. */
int grid[2048][2048];

/* größe 😀😀😀😀😀😀 */ void fill(void) /* runs down each column */
{
    for (int column = 0; column < 2048; column++)
        for (int row = 0; row < 2048; row++)
            /* 😀😀😀😀😀😀 */ grid[row][column] = row + column;
}

unsigned mix(unsigned x)
{
    for (int i = 0; i < 4096; i++)
        x = (x ^ x >> 16) * 73244475U;
    return x;
}
