// Clusters events with toptag and with FastJet, and prints the CPU-seconds that each took.
// Usage: antikt_jets EVENTS OUTPUT RADIUS
// EVENTS holds floats: for each event its size, and then pT, eta and phi of each particle. OUTPUT
// gets doubles: for each particle the rank and four-momentum of its jet, toptag's and FastJet's.
#include <array>
#include <cstdio>
#include <ctime>
#include <fastjet/ClusterSequence.hh>

#include "jets/antikt.hpp"

using Row = std::array<std::array<double, 5>, 2>;

template <class Work>
auto timed(std::clock_t& ticks, Work work) {
  ticks -= std::clock();
  auto result = work();
  ticks += std::clock();
  return result;
}

int main(int, char** argv) {
  std::FILE *input = std::fopen(argv[1], "rb"), *output = std::fopen(argv[2], "wb");
  const double radius = std::atof(argv[3]);
  fastjet::ClusterSequence::set_fastjet_banner_stream(nullptr);
  std::clock_t ticks[2]{};
  for (float size; std::fread(&size, sizeof size, 1, input);) {
    std::vector<toptag::Particle> particles;
    std::vector<fastjet::PseudoJet> inputs;
    for (float c[3]; particles.size() < size && std::fread(c, sizeof c, 1, input);) {
      // The index rides in d0, which clustering does not read.
      particles.emplace_back(toptag::Constituent{c[0], c[1], c[2]}).stored.d0 = inputs.size();
      inputs.push_back(fastjet::PtYPhiM(c[0], c[1], c[2]));
      inputs.back().set_user_index(inputs.size() - 1);
    }
    std::vector<Row> rows(particles.size());
    const auto ours = timed(ticks[0], [&] { return toptag::AntiKtJets(particles, radius); });
    for (std::size_t rank = 0; rank < ours.momenta().size(); ++rank) {
      const auto [p, members] = ours.cluster(rank);
      for (const auto& each : members) rows[each.stored.d0][0] = {1. * rank, p.px, p.py, p.pz, p.e};
    }
    const auto sequence = timed(ticks[1], [&] {
      return std::make_unique<fastjet::ClusterSequence>(
          inputs, fastjet::JetDefinition(fastjet::antikt_algorithm, radius));
    });
    for (double rank = 0; const auto& p : sorted_by_pt(sequence->inclusive_jets())) {
      for (const auto& each : p.constituents()) {
        rows[each.user_index()][1] = {rank, p.px(), p.py(), p.pz(), p.e()};
      }
      ++rank;
    }
    std::fwrite(rows.data(), sizeof(Row), rows.size(), output);
  }
  std::printf("%g %g\n", 1. * ticks[0] / CLOCKS_PER_SEC, 1. * ticks[1] / CLOCKS_PER_SEC);
  return std::fclose(output);
}
