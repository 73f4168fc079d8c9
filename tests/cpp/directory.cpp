// Damages what leads ROOT to a Delphes file's tree: the headers of the file, of its directory, of
// the tree and of the class descriptions, and the list of keys.
#include <TKey.h>

#include <fstream>

#include "delphes/delphes_file.hpp"
#include "delphes/root_file.hpp"
#include "fuzzing.hpp"

namespace fuzzing {
using namespace toptag;

void directory(Run& run) {
  std::filesystem::copy_file(run.seed_file, run.scratch_file);
  const std::int64_t entries = DelphesFile(run.seed_file).entries();
  const auto intact = RootFile::open(std::make_shared<Source>(InputName::parse(run.seed_file)));
  std::fstream bytes(run.scratch_file, std::ios::in | std::ios::out | std::ios::binary);
  for (int round = 0; round < run.rounds; ++round) {
    const auto [start, size] =
        run.one_of<std::pair<std::int64_t, int>>({{0, 64},
                                                  {100, 240},
                                                  {intact->GetSeekKeys(), intact->GetNbytesKeys()},
                                                  {intact->GetKey("Delphes")->GetSeekKey(), 80},
                                                  {intact->GetSeekInfo(), 80}});
    const std::int64_t at = start + run.below(size);
    const char byte = bytes.seekg(at).get();
    bytes.seekp(at).put(byte ^ run.one_of({1, 2, 0x10, 0x80, 0xff})).flush();
    run.attempt(
        [&] { require(DelphesFile(run.scratch_file).entries() == entries, "lost events"); });
    bytes.seekp(at).put(byte).flush();
  }
}

}  // namespace fuzzing
