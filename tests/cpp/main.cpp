// Usage: fuzz TARGET SEED_FILE SCRATCH_FILE ROUNDS SEED
// It prints how many damaged inputs were answered, and how many were refused.
#include <iostream>
#include <map>

#include "fuzzing.hpp"

int main(int argc, char** argv) {
  using namespace fuzzing;
  if (argc != 6) return 2;
  const std::map<std::string, void (*)(Run&)> targets{
      {"baskets", baskets}, {"directory", directory},
      {"ntuple", ntuple},   {"truth", truth},
      {"bdt", bdt},         {"jets", jets}};
  Run run{argv[2], argv[3], std::stoi(argv[4]), std::mt19937_64(std::stoull(argv[5]))};
  targets.at(argv[1])(run);
  std::cout << run.answered << " " << run.refused << std::endl;
}
