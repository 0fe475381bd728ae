ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(ARCHIVE_CFLAGS) $(JPEG_CFLAGS) $(PNG_CFLAGS) \
    $(EXIF_CFLAGS) $(JANSSON_CFLAGS) $(FFTW_CFLAGS) $(BLAS_CFLAGS) $(LAPACKE_CFLAGS) \
    $(MATIO_CFLAGS) $(EXR_CFLAGS) $(CMOCKA_CFLAGS) \
    $(PHOTO_WEBP_CFLAGS) $(PHOTO_HEIF_CFLAGS) $(PHOTO_TIFF_CFLAGS)
# Multiply-adds are fused only where the code says so, so that instruction sets round alike.
AM_CFLAGS = -std=c11 $(OPENMP_CFLAGS) -ffp-contract=off -fno-math-errno -fno-trapping-math \
    -fno-semantic-interposition -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
    -Wformat=2 -Wvla -Wundef -Wwrite-strings -Wpointer-arith

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
EXTRA_DIST = jobs
CLEANFILES =

# Everything that prediction needs.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(ARCHIVE_LIBS) $(JPEG_LIBS) $(PNG_LIBS) $(EXIF_LIBS) $(JANSSON_LIBS) \
    $(FFTW_LIBS) -lm

# The renderer; the learners and the training job; the generators, the importers and the checker.
if WITH_MPI
noinst_LTLIBRARIES += libworld.la libtrain.la libdatasets.la
endif
libworld_la_SOURCES =
libtrain_la_SOURCES =
libtrain_la_LIBADD = libcluster.la $(BLAS_LIBS) $(LAPACKE_LIBS)
libdatasets_la_SOURCES =
libdatasets_la_LIBADD = $(MATIO_LIBS) $(CSV_LIBS) $(EXR_LIBS)

include src/base/local.am
include src/kernels/local.am
include src/image/local.am
include src/data/local.am
include src/model/local.am
include src/regions/local.am
include src/features/local.am
include src/solve/local.am
include src/tasks/local.am
include src/api/local.am
include src/world/local.am
include src/learn/local.am
include src/cluster/local.am
include src/train/local.am
include src/datasets/local.am
include src/cli/local.am
include share/local.am
include src/python/local.am
include tests/local.am
