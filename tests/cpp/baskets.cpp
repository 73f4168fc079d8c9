// Damages the headers, values and offset tables of a Delphes file's baskets, and where the tree
// says that they lie.
#include <fstream>

#include "delphes/event_reader.hpp"
#include "fuzzing.hpp"

namespace fuzzing {
using namespace toptag;

void baskets(Run& run) {
  std::filesystem::copy_file(run.seed_file, run.scratch_file);
  const DelphesFile file(run.scratch_file);
  std::fstream bytes(run.scratch_file, std::ios::in | std::ios::out | std::ios::binary);
  const auto put = [&](std::int64_t at, std::int32_t word) {
    bytes.seekp(at).write(reinterpret_cast<char*>(&word), 4).flush();
  };
  for (int round = 0; round < run.rounds; ++round) {
    const LeafSpec spec = run.one_of<LeafSpec>({{branches::event, "Weight"},
                                                {branches::track, "PT"},
                                                {branches::track, "Charge", kInt_t},
                                                {branches::jets(), "BTag", kUInt_t},
                                                {branches::tower, "Eta"},
                                                {branches::particle, "D1", kInt_t}});
    Leaf& leaf = const_cast<Leaf&>(file.leaf(spec));
    const Leaf intact = leaf;
    const std::size_t index = run.below(leaf.positions.size());
    const std::size_t size = leaf.sizes[index] - 3, edge = std::min<std::size_t>(size, 110);
    const std::int64_t at = leaf.positions[index] + run.one_of({run.below(edge), run.below(size),
                                                                size - 1 - run.below(edge)});
    std::int32_t word;
    bytes.seekg(at).read(reinterpret_cast<char*>(&word), 4);
    switch (run.below(8)) {
      case 0:
        leaf.sizes[index] = run.awkward(leaf.sizes[index]);
        break;
      case 1:
        leaf.positions[index] = run.awkward(leaf.positions[index]);
        break;
      default:
        put(at, std::byteswap(run.awkward(std::byteswap(word))));
    }
    run.attempt([&] {
      EventReader reader(file, {.eflow = true, .tower = true}, {.truth = true});
      for (const std::int64_t entry :
           {leaf.first_entries[index], leaf.first_entries[index + 1] - 1}) {
        reader.weight(entry), reader.key(entry), reader.event(entry), reader.truth(entry);
      }
    });
    put(at, word);
    leaf = intact;
  }
}

}  // namespace fuzzing
