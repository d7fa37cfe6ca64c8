# Run as a script in each build: writes the commit into OUTPUT, and touches that only if it changed.
execute_process(COMMAND git -C "${SOURCE}" --git-dir=.git describe --always --dirty
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "#define HALOGNN_COMMIT \"${commit}\"\n")
