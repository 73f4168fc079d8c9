// A stale index no longer leads to a particle, but it still tells which particles are sisters and
// how many daughters each had. Sisters are the decay of the particle that their momenta add up to.
#include <map>
#include <ranges>

#include "jets/truth_decays.hpp"

namespace toptag::decays {
namespace {

// As a share of the energy, and of its square. Single precision rounds by 6e-8.
constexpr double momentum_tolerance = 1e-5, mass_tolerance = 1e-6;
// In GeV. The stock cards drop particles below a pT of 5, except for b quarks.
constexpr double highest_dropped_pt = 10, highest_dropped_mass = 2;
constexpr double lightest_top = 150, heaviest_top = 200;
// No event has more. The search takes this times the record's length.
constexpr std::size_t most_candidates = 500;

struct Sisters {
  std::vector<Product> members;
  FourVector total;
  bool of_one_mother = false;  // As opposed to a collision, or to neighbours that may be unrelated.
  bool taken = false;

  void add(const Product& member) { members.push_back(member), total = total + member.p; }
  bool has(int pid) const { return std::ranges::contains(members, pid, &Product::pid); }
};

FourVector difference(const FourVector& a, const FourVector& b) {
  return {a.px - b.px, a.py - b.py, a.pz - b.pz, a.e - b.e};
}

double length(const FourVector& p) { return std::sqrt(p.pt2() + p.pz * p.pz + p.e * p.e); }

bool are_equal(const FourVector& a, const FourVector& b) {
  return length(difference(a, b)) < momentum_tolerance * a.e;
}

/// A recoil changes a resonance's momentum, but not its mass.
bool could_be_copies(const Product& a, const Product& b) {
  const double scale = a.p.e * a.p.e + b.p.e * b.p.e;
  return a.pid == b.pid && std::abs(a.p.mass2() - b.p.mass2()) <= mass_tolerance * scale;
}

/// Hadrons are left out, since those of one string add up to the W or Z that made it too.
bool is_elementary(int pid) { return pid > -81 && pid < 81; }

bool has_one_mother(const ParticleRecord& record, int index) {
  return record.m2.empty() || record.m2[index] < 0 || record.m2[index] == record.m1[index];
}

/// Without mothers, any two or three neighbours may be sisters.
std::vector<Sisters> all_sisters(const ParticleRecord& record) {
  std::vector<Sisters> groups;
  std::map<int, std::size_t> group_of_mother;
  const int count = record.pid.size();
  const bool has_mothers = std::ranges::any_of(record.m1, [](int mother) { return mother >= 0; });
  for (int index = 0; index < count; ++index) {
    if (!is_elementary(record.pid[index])) continue;
    if (!has_mothers) {
      Sisters run;
      for (int i = index; i < std::min(index + 3, count) && is_elementary(record.pid[i]); ++i) {
        run.add(particle_at(record, i));
        groups.push_back(run);
      }
    } else if (record.m1[index] >= 0) {
      const auto [place, is_new] = group_of_mother.try_emplace(record.m1[index], groups.size());
      if (is_new) groups.push_back({.of_one_mother = has_one_mother(record, index)});
      groups[place->second].add(particle_at(record, index));
    }
  }
  return groups;
}

std::vector<Product> take_daughters(const Product& parent, std::vector<Sisters>& groups) {
  for (Sisters& group : groups) {
    if (group.taken || group.members.size() < 2 || group.has(parent.pid)) continue;
    if (are_equal(parent.p, group.total)) {
      group.taken = true;
      return group.members;
    }
  }
  return {};
}

/// For a boson whose second daughter was too soft to be kept: that one is what is left over.
std::vector<Product> complete_daughters(const Product& boson, std::span<const Sisters> groups) {
  for (const Sisters& group : groups) {
    const Product& kept = group.members[0];
    if (group.members.size() > 1 || !is_fermion(kept.pid)) continue;
    const FourVector rest = difference(boson.p, kept.p);
    const double mass2 = rest.e * rest.e - rest.pz * rest.pz - rest.pt2();
    if (rest.e > 0 && rest.pt() < highest_dropped_pt &&
        std::abs(mass2) < highest_dropped_mass * highest_dropped_mass) {
      return {kept, {-kept.pid, rest}};
    }
  }
  return {};
}

/// Puts the products of a top's W in its place. False if they are lost.
bool follow_w(Decay& decay, std::span<const Decay> all) {
  const auto w = std::ranges::find_if(decay.products,
                                      [](const Product& p) { return is_either(p.pid, w_boson); });
  if (w == decay.products.end()) return true;
  auto copies = std::views::filter(all, [&](const Decay& d) { return could_be_copies(*w, d); });
  const auto nearest = std::ranges::min_element(
      copies, {}, [&](const Decay& copy) { return length(difference(copy.p, w->p)); });
  if (nearest == copies.end()) return false;
  const std::vector<Product>& of_w = nearest->products;
  decay.products.insert(decay.products.erase(w), of_w.begin(), of_w.end());
  return true;
}

/// Whether a later copy has another momentum, as when Herwig showers a top decayed in an LHE file.
bool moves_on(const Product& particle, std::span<const Product> later) {
  return std::ranges::any_of(later, [&](const Product& copy) {
    return could_be_copies(particle, copy) && !are_equal(particle.p, copy.p);
  });
}

/// A W and a b quark whose top is gone, or is in another frame.
bool is_orphaned_top_decay(const Sisters& group) {
  const double mass = std::sqrt(group.total.mass2());
  return !group.taken && group.of_one_mother && mass > lightest_top && mass < heaviest_top &&
         ((group.has(w_boson) && group.has(5)) || (group.has(-w_boson) && group.has(-5)));
}

/// Whether the record has all that left the hard collision, so that no heavy particle did. LHE
/// files give the incoming partons the status -1, and Pythia the outgoing particles 22 or 23.
bool shows_hard_process(const ParticleRecord& record) {
  if (std::ranges::contains(record.status, -1)) return true;
  if (record.m1.empty()) return false;
  FourVector total;
  for (int index = 0; index < std::ssize(record.status); ++index) {
    const int status = record.status[index];
    if ((status == 22 || status == 23) && !has_one_mother(record, index)) {
      total = total + particle_at(record, index).p;
    }
  }
  return total.pt() < momentum_tolerance * total.e;
}

}  // namespace

Decays by_balance(const ParticleRecord& record) {
  // A particle with one daughter is only an earlier copy.
  std::vector<Product> candidates, earlier;
  for (int index = 0; index < std::ssize(record.pid); ++index) {
    if (!is_heavy(record.pid[index])) continue;
    const Product particle = particle_at(record, index);
    if (is_virtual(particle.p)) continue;
    (daughter_count(record, index) == 1 ? earlier : candidates).push_back(particle);
  }
  if (candidates.empty() && earlier.empty() && !shows_hard_process(record)) return {};
  if (candidates.size() + earlier.size() > most_candidates) return {};

  std::vector<Sisters> groups = all_sisters(record);
  std::vector<Decay> found, undecayed;
  const bool counts_daughters = std::ranges::any_of(record.d1, [](int d1) { return d1 >= 0; });
  for (auto particle = candidates.begin(); particle != candidates.end(); ++particle) {
    Decay decay{*particle, take_daughters(*particle, groups)};
    if (is_either(decay.pid, top) && !decay.products.empty()) {
      if (!counts_daughters && moves_on(decay, {particle, candidates.end()})) return {};
      // In Herwig, the quarks add up to the W as it leaves the top, and not to its last copy.
      for (const Product& w : decay.products) {
        if (!is_either(w.pid, w_boson)) continue;
        Decay of_w{w, take_daughters(w, groups)};
        if (!of_w.products.empty()) found.push_back(std::move(of_w));
      }
    }
    (decay.products.empty() ? undecayed : found).push_back(std::move(decay));
  }
  if (std::ranges::any_of(groups, is_orphaned_top_decay)) return {};

  // What has daughters but no decay is a copy that radiates, unless the decay is lost. Z and H do
  // not radiate, and two of them can have one mass.
  const auto is_found = [&](int pid) { return std::ranges::contains(found, pid, &Decay::pid); };
  const auto is_copy = [&](const Product& particle) {
    if (is_either(particle.pid, top)) return is_found(particle.pid);
    return (is_either(particle.pid, w_boson) || !counts_daughters) &&
           std::ranges::any_of(found,
                               [&](auto& other) { return could_be_copies(particle, other); });
  };
  std::vector<Decay> lost;
  for (Decay& decay : std::views::reverse(undecayed)) {
    if (is_copy(decay)) continue;
    if (!is_either(decay.pid, top)) decay.products = complete_daughters(decay, groups);
    (decay.products.empty() ? lost : found).push_back(std::move(decay));
  }
  for (Decay& decay : found) {
    if (is_either(decay.pid, top) && !follow_w(decay, found)) return {};
  }
  found.insert(found.end(), lost.begin(), lost.end());
  // The last copy may be gone, and then the latest stands in for it.
  for (const Product& copy : std::views::reverse(earlier)) {
    if (!is_found(copy.pid)) found.push_back({copy});
  }
  return found;
}

}  // namespace toptag::decays
