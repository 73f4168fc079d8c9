// The decays of tops, W, Z and H, and the two ways of reading them from a record.
#pragma once

#include <optional>
#include <vector>

#include "kinematics/particle.hpp"
#include "toptag/truth.hpp"

namespace toptag::decays {

inline constexpr int top = 6, gluon = 21, photon = 22, z_boson = 23, w_boson = 24, higgs_boson = 25;

constexpr bool is_either(int pid, int kind) { return pid == kind || pid == -kind; }
constexpr bool is_heavy(int pid) {
  return is_either(pid, top) || pid == -w_boson || (pid >= z_boson && pid <= higgs_boson);
}
constexpr bool is_quark(int pid) { return pid != 0 && pid > -top && pid < top; }
constexpr bool is_lepton(int pid) { return (pid >= 11 && pid <= 16) || (pid <= -11 && pid >= -16); }
constexpr bool is_fermion(int pid) { return is_quark(pid) || is_lepton(pid); }

/// Herwig also writes the W in the decay of a hadron, which is lighter than 6 GeV, and spacelike
/// tops. Neither is a heavy particle.
inline bool is_virtual(const FourVector& p) { return p.e * p.e - p.pz * p.pz - p.pt2() < 10 * 10; }

struct Product {
  int pid;
  FourVector p;
};

struct Decay : Product {
  /// A top has the products of its W in that W's place. It is empty if the record has lost them.
  std::vector<Product> products;
};

/// An event's decays, or nothing if they cannot be told in this way.
using Decays = std::optional<std::vector<Decay>>;

inline Product particle_at(const ParticleRecord& record, int index) {
  return {record.pid[index],
          {record.px[index], record.py[index], record.pz[index], record.e[index]}};
}

/// How many daughters the generator gave it, even if they are gone.
inline std::int64_t daughter_count(const ParticleRecord& record, int index) {
  if (record.d1.empty() || record.d1[index] < 0) return 0;
  const std::int64_t first = record.d1[index], last = record.d2[index];
  return last < 0 ? 1 : last < first ? 2 : last - first + 1;
}

/// For a record whose particles point to their daughters.
Decays by_links(const ParticleRecord& record);
/// For one whose links are stale or missing: a decay is where momenta add up to their parent's.
Decays by_balance(const ParticleRecord& record);

}  // namespace toptag::decays
