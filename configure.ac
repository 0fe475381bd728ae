AC_INIT([Strata], [0.1.0], [], [strata])
AC_CONFIG_SRCDIR([src/base/arena.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

: ${CFLAGS="-O3 -g"}
AC_PROG_CC
AM_PROG_AR
AC_PROG_LN_S
LT_INIT([disable-static pic-only])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg.m4 not found. On Debian: apt-get install pkgconf])])
PKG_PROG_PKG_CONFIG

AC_OPENMP
AS_IF([test -z "$OPENMP_CFLAGS"], [STRATA_NEED([OpenMP], [libomp-dev])])
# clang warns of each `omp simd` loop that stays scalar for one of a kernel's instruction sets.
AC_CHECK_DECL([__clang__], [OPENMP_CFLAGS="$OPENMP_CFLAGS -Wno-pass-failed"])
STRATA_MODULE([ARCHIVE], [libarchive zlib libdeflate], [libarchive-dev zlib1g-dev libdeflate-dev])
STRATA_ICONV
STRATA_MODULE([JPEG], [libjpeg], [libjpeg-dev])
STRATA_MODULE([PNG], [libpng], [libpng-dev])
STRATA_MODULE([EXIF], [libexif], [libexif-dev])
STRATA_MODULE([JANSSON], [jansson], [libjansson-dev])
STRATA_MODULE([FFTW], [fftw3f], [libfftw3-dev])
# The planner's lock is in a library that has no pkg-config file.
AC_CHECK_LIB([fftw3f_threads], [fftwf_make_planner_thread_safe],
  [FFTW_LIBS="-lfftw3f_threads $FFTW_LIBS"],
  [STRATA_NEED([fftw3f_threads], [libfftw3-dev])], [$FFTW_LIBS -pthread -lm])

AC_SEARCH_LIBS([dlopen], [dl])
STRATA_PHOTO_FORMAT([WEBP], [webp], [libwebpdemux], [WebPDemuxDelete], [libwebp-dev])
STRATA_PHOTO_FORMAT([HEIF], [heif], [libheif >= 1.14], [heif_init], [libheif-dev])
STRATA_PHOTO_FORMAT([TIFF], [tiff], [libtiff-4 >= 4.5], [TIFFClientOpenExt], [libtiff-dev])

STRATA_ENCODER

AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--without-mpi], [build only the predictor and its library])], [], [with_mpi=yes])
AS_IF([test "$with_mpi" != no], [
  STRATA_MPI
  STRATA_MODULE([BLAS], [openblas], [libopenblas-openmp-dev])
  STRATA_LIBRARY([LAPACKE], [lapacke], [LAPACKE_dpotrf], [liblapacke-dev])
  STRATA_LIBRARY([MATIO], [matio], [Mat_Open], [libmatio-dev])
  STRATA_LIBRARY([HDF5], [hdf5], [H5Fopen], [libhdf5-dev])
  MATIO_CFLAGS="$MATIO_CFLAGS $HDF5_CFLAGS" MATIO_LIBS="$MATIO_LIBS $HDF5_LIBS"
  PKG_CHECK_MODULES([EXR], [OpenEXR >= 3.1], [AC_DEFINE([HAVE_OPENEXR], [1], [EXR maps are read.])],
    [AC_MSG_WARN([EXR depth maps will not be imported. On Debian: apt-get install libopenexr-dev])])
  AC_CHECK_LIB([csv], [csv_init], [AC_SUBST([CSV_LIBS], [-lcsv])],
    [STRATA_NEED([libcsv], [libcsv-dev])])])
AM_CONDITIONAL([WITH_MPI], [test "$with_mpi" != no])
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
STRATA_REPORT_MISSING

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [AC_MSG_NOTICE([make check needs cmocka. On Debian: apt-get install libcmocka-dev])])
AC_ARG_VAR([PYTHON], [Python for the tests and benchmarks])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin$PATH_SEPARATOR$PATH])

# The loader looks in no private prefix, nor in /usr/local until ldconfig has run.
AS_CASE([$prefix], [/usr | /usr/ | /], [], [RUN_PATH_FLAGS='-Wl,-rpath,${libdir}'])
AC_SUBST([RUN_PATH_FLAGS])

AC_CONFIG_FILES([Makefile strata.pc:src/api/strata.pc.in])
AC_OUTPUT
