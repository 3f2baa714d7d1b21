#include "cli/program.hpp"

int main(int argc, char** argv) {
  return gale::cli::run_program(gale::cli::all_commands(), {argv + 1, argv + argc});
}
