/* Corrects a noisy channel with libfec: `viterbi FRAMES` or `blocks COUNT` (Reed-Solomon). */
#include <fec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BITS = 2048, BLOCK = 255, PARITY = 32 };

static int draw(int bound)
{
    static long seed = 1;
    seed = seed * 16807 % 2147483647;
    return (int)(seed % bound);
}

static int viterbi(void)
{
    unsigned char symbols[2 * (BITS + 8)], data[BITS / 8];
    for (int i = 0, state = 0; i < BITS + 8; i++) {
        state = (state << 1 | (i < BITS ? draw(2) : 0)) & 511;
        symbols[2 * i] = (unsigned char)(96 * parity(state & V29POLYA) + draw(160));
        symbols[2 * i + 1] = (unsigned char)(96 * parity(state & V29POLYB) + draw(160));
    }
    void *decoder = create_viterbi29(BITS);
    update_viterbi29_blk(decoder, symbols, BITS + 8);
    chainback_viterbi29(decoder, data, BITS, 0);
    delete_viterbi29(decoder);
    return data[0];
}

static int block(void *code)
{
    unsigned char data[BLOCK];
    for (int i = 0; i < BLOCK - PARITY; i++)
        data[i] = (unsigned char)draw(256);
    encode_rs_char(code, data, data + BLOCK - PARITY);
    for (int errors = draw(PARITY / 2); errors > 0; errors--)
        data[draw(BLOCK)] ^= (unsigned char)(errors * 13);
    return decode_rs_char(code, data, NULL, 0);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    void *code = init_rs_char(8, 0x11d, 1, 1, PARITY, 0);
    long sum = 0;
    for (int i = atoi(argv[2]); i > 0; i--)
        sum += strcmp(argv[1], "viterbi") == 0 ? viterbi() : block(code);
    printf("%ld\n", sum);
    return 0;
}
