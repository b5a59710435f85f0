/* `METHOD SIDE FILE` saves a rough terrain with OpenCTM's method 1 or 2, and loads it again. */
#include <math.h>
#include <openctm.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    CTMuint side = (CTMuint)atoi(argv[2]), corners = 0;
    CTMfloat *points = malloc(3 * side * side * sizeof *points);
    CTMfloat *normals = malloc(3 * side * side * sizeof *normals);
    CTMuint *triangles = malloc(6 * side * side * sizeof *triangles);
    long seed = 1;
    for (CTMuint i = 0; i < side * side; i++) {
        seed = seed * 16807 % 2147483647;
        float x = (float)(i % side), y = (float)(i / side), tilt = (float)(seed % 100) / 400;
        float point[] = {x + tilt, y, 9 * sinf(x / 11) * cosf(y / 7) + tilt};
        float normal[] = {sinf(tilt), 0, cosf(tilt)};
        CTMuint square[] = {i, i + 1, i + side, i + 1, i + side + 1, i + side};
        for (int j = 0; j < 3; j++) {
            points[3 * i + j] = point[j];
            normals[3 * i + j] = normal[j];
        }
        for (int j = 0; j < 6 && i % side + 1 < side && i / side + 1 < side; j++)
            triangles[corners++] = square[j];
    }
    CTMcontext writer = ctmNewContext(CTM_EXPORT), reader = ctmNewContext(CTM_IMPORT);
    ctmDefineMesh(writer, points, side * side, triangles, corners / 3, normals);
    ctmCompressionMethod(writer, atoi(argv[1]) == 1 ? CTM_METHOD_MG1 : CTM_METHOD_MG2);
    ctmSave(writer, argv[3]);
    ctmLoad(reader, argv[3]);
    return ctmGetError(writer) != CTM_NONE || ctmGetError(reader) != CTM_NONE;
}
