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

# STRATA_PHOTO_FORMAT(PREFIX, name, PKG-CONFIG-MODULE, FUNCTION, DEBIAN-PACKAGE): an optional library
# that is loaded at run time, and so never linked. Defines PREFIX_SONAME as the libname* that a
# program would need if it called FUNCTION.
AC_DEFUN([STRATA_PHOTO_FORMAT], [
  AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [do not read $1 photographs])])
  strata_soname=
  AS_IF([test "$with_$2" != no], [PKG_CHECK_MODULES([PHOTO_$1], [$3], [
    strata_libs=$LIBS LIBS="$PHOTO_$1_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_CALL([], [$4])], [strata_soname=`$OBJDUMP -p conftest$EXEEXT |
      $AWK '/NEEDED *lib$2/ { print $NF; exit }'`])
    LIBS=$strata_libs], [:])])
  AS_IF([test -n "$strata_soname"],
    [AC_DEFINE_UNQUOTED([$1_SONAME], ["$strata_soname"], [The library that reads $1.])],
    [test "$with_$2" = yes], [STRATA_NEED([$3], [$5])],
    [test "$with_$2" != no],
    [AC_MSG_WARN([$1 photographs will not be read without $3. On Debian: apt-get install $5])])
  AM_CONDITIONAL([READS_$1], [test -n "$strata_soname"])])

# STRATA_ENCODER: set ENCODER to yes, no, or the absolute path of a copy that has been checked.
AC_DEFUN([STRATA_ENCODER], [
  AC_ARG_WITH([encoder], [AS_HELP_STRING([--with-encoder=FOLDER],
    [take the pretrained encoder from this copy, and not from the Hugging Face hub or its cache])],
    [], [with_encoder=yes])
  AS_CASE([$with_encoder], [yes|no], [ENCODER=$with_encoder], [
    $SHELL "$srcdir/share/get-encoder" "$srcdir/share/encoder.pin" --copy "$with_encoder" >/dev/null ||
      AC_MSG_ERROR([--with-encoder must name a copy of the encoder: see docs/installing.md])
    ENCODER=`cd "$with_encoder" && pwd`])
  AC_SUBST([ENCODER])])
