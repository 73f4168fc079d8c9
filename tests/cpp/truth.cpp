// Rewires the decays of real top events.
#include "delphes/event_reader.hpp"
#include "fuzzing.hpp"
#include "jets/truth_decays.hpp"

namespace fuzzing {
using namespace toptag;

/// No record may throw. One whose truth is unknown counts as refused.
static void find_truth(Run& run, const ParticleRecord& record) {
  const EventTruth heavy = find_heavy_particles(record);
  truth_of({0, 0}, 0.8, heavy);
  ++(heavy ? run.answered : run.refused);
}

void truth(Run& run) {
  const DelphesFile file(run.seed_file);
  LeafReaders leaves(file);
  const auto column = [&]<class T>(const char* member, std::int64_t entry, T) {
    const LeafSpec leaf{branches::particle, member, TDataType::GetType(typeid(T))};
    const auto values = leaves[leaf][entry].template as<T>();
    return std::vector<T>(values.begin(), values.end());
  };
  constexpr int rounds_an_event = 50;
  for (int round = 0; round < run.rounds; round += rounds_an_event) {
    const std::int64_t entry = run.below(file.entries());
    const std::array links{column("PID", entry, 0), column("D1", entry, 0), column("D2", entry, 0)};
    const std::array momenta{column("Px", entry, 0.f), column("Py", entry, 0.f),
                             column("Pz", entry, 0.f), column("E", entry, 0.f)};
    const std::vector status = column("Status", entry, 0), mothers = column("M1", entry, 0);
    std::vector<std::size_t> decaying;
    for (std::size_t i = 0; i < status.size(); ++i) {
      if (decays::is_heavy(links[0][i])) decaying.push_back(i);
    }
    for (int again = 0; again < rounds_an_event; ++again) {
      auto [pid, d1, d2] = links;
      auto [p, py, pz, e] = momenta;
      std::vector m1 = mothers;
      for (std::size_t changes = 1 + run.below(4); changes > 0; --changes) {
        const std::size_t i =
            run.below(4) ? decaying[run.below(decaying.size())] : run.below(p.size());
        const int other =
            run.one_of<int>({static_cast<int>(i), static_cast<int>(run.below(p.size())),
                             run.awkward(d1[i]), run.awkward(p.size())});
        switch (run.below(5)) {
          case 0:
            pid[i] = run.one_of({6, -6, 24, -24, 23, 5, 11, 0, INT32_MIN});
            break;
          case 1:
            d1[i] = other;
            break;
          case 2:
            d2[i] = other;
            break;
          case 3:
            m1[i] = other;
            break;
          default:
            p[i] = run.one_of<float>({0, NAN, INFINITY, 3e38});
        }
      }
      // A link beyond the end has the decays found by their momenta, with mothers or without.
      if (run.below(2)) d1.back() = p.size();
      if (run.below(4) == 0) m1.clear();
      find_truth(run, {pid, d1, d2, p, py, pz, e, status, m1});
    }
  }

  // Every particle is a top with all later ones as daughters. Walking that would take days.
  const int count = 200'000;
  std::vector<int> tops(count, 6), first(count), last(count, count - 1);
  std::iota(first.begin(), first.end() - 1, 1);
  tops.back() = decays::gluon;
  const std::vector<float> p(count), e(count, 173);
  require(!find_heavy_particles({tops, first, last, p, p, p, e}), "a tangled record was believed");
}

}  // namespace fuzzing
