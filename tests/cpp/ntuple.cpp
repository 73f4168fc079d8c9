// Damages an RNTuple anywhere. The checksums of its envelopes are made right again, so that their
// parser meets the damage too.
#include <xxhash.h>

#include <fstream>

#include "delphes/event_reader.hpp"
#include "fuzzing.hpp"

namespace fuzzing {
using namespace toptag;
namespace {

/// uproot leaves envelopes unpacked, so they can be told by their checksums.
std::vector<ByteRange> find_envelopes(const std::string& file) {
  std::vector<ByteRange> found;
  for (std::size_t at = 0; at + 16 <= file.size(); ++at) {
    std::uint64_t start, checksum;
    std::memcpy(&start, &file[at], 8);
    const std::uint64_t type = start & 0xffff, bytes = start >> 16;
    if (type < 1 || type > 3 || bytes < 16 || bytes > file.size() - at) continue;
    std::memcpy(&checksum, &file[at + bytes - 8], 8);
    if (checksum == XXH3_64bits(&file[at], bytes - 8)) found.emplace_back(at, bytes - 8);
  }
  return found;
}

}  // namespace

void ntuple(Run& run) {
  std::ifstream seed(run.seed_file, std::ios::binary);
  const std::string intact(std::istreambuf_iterator<char>(seed), {});
  const std::vector envelopes = find_envelopes(intact);
  require(envelopes.size() >= 3, "no envelopes");
  for (int round = 0; round < run.rounds; ++round) {
    std::string file = intact;
    const auto [start, size] = envelopes[run.below(envelopes.size())];
    const std::size_t at = run.below(4) ? start + run.below(size) : run.below(file.size());
    file[at] ^= run.one_of({1, 2, 0x10, 0x80, 0xff});
    for (const auto [position, bytes] : envelopes) {
      const std::string old = intact.substr(position + bytes, 8);
      const std::uint64_t checksum = XXH3_64bits(&file[position], bytes);
      // The other envelopes repeat the header's.
      for (auto found = file.find(old); found != file.npos; found = file.find(old, found + 1)) {
        std::memcpy(&file[found], &checksum, 8);
      }
    }
    std::ofstream(run.scratch_file, std::ios::binary) << file;
    run.attempt([&] {
      const DelphesFile damaged(run.scratch_file);
      EventReader reader(damaged, {.eflow = true, .tower = true});
      for (std::int64_t entry = 0; entry < damaged.entries(); ++entry) {
        reader.weight(entry), reader.key(entry), reader.event(entry);
      }
    });
  }
}

}  // namespace fuzzing
