# STRATA_NEED(WHAT, DEBIAN-PACKAGE): note a missing dependency, so one run can name them all.
AC_DEFUN([STRATA_NEED], [
  strata_missing="$strata_missing, $1"
  strata_packages="$strata_packages $2"])

# STRATA_MODULE(PREFIX, PKG-CONFIG-NAME, DEBIAN-PACKAGE)
AC_DEFUN([STRATA_MODULE], [PKG_CHECK_MODULES([$1], [$2], [], [STRATA_NEED([$2], [$3])])])

# STRATA_LIBRARY(PREFIX, NAME, FUNCTION, DEBIAN-PACKAGE): for one whose pkg-config file is often
# missing, or needs another that is.
AC_DEFUN([STRATA_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [],
  [AC_CHECK_LIB([$2], [$3], [$1_LIBS=-l$2], [STRATA_NEED([$2], [$4])])])])

# STRATA_ICONV: a prefix that holds libarchive often holds GNU libiconv, whose header hides libc's.
AC_DEFUN([STRATA_ICONV], [
  strata_cppflags=$CPPFLAGS
  CPPFLAGS="$ARCHIVE_CFLAGS $CPPFLAGS"
  AC_CHECK_DECL([_LIBICONV_VERSION], [ARCHIVE_LIBS="$ARCHIVE_LIBS -liconv"], [], [#include <iconv.h>
])
  CPPFLAGS=$strata_cppflags])

# STRATA_MPI: set MPI_CFLAGS and MPI_LIBS from the user, else the mpicc wrapper, else pkg-config.
# Only src/cluster gets them, so the predictor never links MPI.
AC_DEFUN([STRATA_MPI], [
  AC_ARG_VAR([MPICC], [Open MPI compiler wrapper to take the MPI flags from])
  AC_PATH_PROGS([MPICC], [mpicc])
  AS_IF([test -z "$MPI_LIBS" && test -n "$MPICC" && $MPICC --showme:link >/dev/null 2>&1], [
    MPI_CFLAGS=`$MPICC --showme:compile`
    MPI_LIBS=`$MPICC --showme:link`])
  AS_IF([test -z "$MPI_LIBS"], [STRATA_MODULE([MPI], [ompi-c], [libopenmpi-dev openmpi-bin])])])

AC_DEFUN([STRATA_REPORT_MISSING], [
  AS_IF([test -n "$strata_packages"], [AC_MSG_ERROR([not found: ${strata_missing#, }
On Debian: apt-get install$strata_packages])])])
