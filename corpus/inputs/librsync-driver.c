/* `OLD NEW BLOCK KIND` signs OLD in blocks, with `md4` or `blake2`, and writes the delta to NEW. */
#include <librsync.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    FILE *before = fopen(argv[1], "rb"), *after = fopen(argv[2], "rb"), *sums = tmpfile();
    rs_magic_number kind = strcmp(argv[4], "md4") ? RS_RK_BLAKE2_SIG_MAGIC : RS_MD4_SIG_MAGIC;
    rs_signature_t *signature;
    if (!before || !after || !sums || rs_sig_file(before, sums, atoi(argv[3]), 8, kind, NULL))
        return 2;
    rewind(sums);
    return rs_loadsig_file(sums, &signature, NULL) || rs_build_hash_table(signature) ||
           rs_delta_file(signature, after, stdout, NULL);
}
