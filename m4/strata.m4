# STRATA_NEED(WHAT, DEBIAN-PACKAGE): note a missing dependency, so one run can name them all.
AC_DEFUN([STRATA_NEED], [
  strata_missing="$strata_missing, $1"
  strata_packages="$strata_packages $2"])

# STRATA_MODULE(PREFIX, PKG-CONFIG-NAME, DEBIAN-PACKAGE)
AC_DEFUN([STRATA_MODULE], [PKG_CHECK_MODULES([$1], [$2], [], [STRATA_NEED([$2], [$3])])])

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
