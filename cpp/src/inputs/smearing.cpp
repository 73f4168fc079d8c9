#include "inputs/smearing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace toptag {
namespace {

using std::numbers::pi;

// The largest changes: to pT as a share of it, and to eta and phi. A measured track's direction
// must still point to its vertex.
constexpr float pt_smearing = 0.08, track_smearing = 0.004, neutral_smearing = 0.018;
constexpr float measured_track_smearing = 0.0002;
// Over an impact parameter's error: the change to each, and the most that a worse tracker adds.
constexpr float impact_smearing = 0.5, most_added_error = 1.7;
constexpr float share_with_worse_tracker = 0.15, share_with_pile_up = 0.25;
// The most soft pT that is added, in GeV a unit area, and the mean pT that it comes in.
constexpr float most_neutral_density = 7, neutral_pt = 2.2, most_track_density = 2.5,
                track_pt = 0.8;
constexpr float least_pt = 0.5;
// The largest mean pT that the subtraction of pile-up takes from a neutral.
constexpr float most_subtracted = 0.8;
// Of a soft track's impact parameters, in mm at 1 GeV.
constexpr float soft_d0_error = 0.08, soft_dz_error = 0.13;

// Soft hadrons are largely chance. Those below about this share of the jet's pT are drawn anew:
// with a kick in GeV or radians, a change in log pT, and the chances to be lost or doubled, or
// exchanged.
constexpr float soft_share = 0.01, hadron_kt = 0.3, widest_kick = 0.12, soft_pt_smearing = 0.4;
constexpr float most_lost = 0.15, most_exchanged = 0.25;

bool is_displaced(const Constituent& c) {
  return c.is_measured() && std::hypot(c.d0 / c.d0_error, c.dz / c.dz_error) > 2;
}

class Smearing {
 public:
  Smearing(std::uint64_t seed, float strength) : random_(seed), strength_(strength) {}

  float uniform() { return std::uniform_real_distribution<float>()(random_); }

  void add_jet(std::span<const Constituent> jet, double radius, std::vector<Constituent>& out) {
    if (jet.empty()) return;
    const std::size_t first = out.size();
    const float strength = strength_ * std::sqrt(uniform());
    const float added_error =
        uniform() < share_with_worse_tracker ? most_added_error * uniform() : 0;
    const float reshuffling = strength_ * std::sqrt(uniform());
    float soft_pt = 0;
    for (const Constituent& c : jet) soft_pt += soft_share * c.pt;
    for (const Constituent& c : jet) {
      if (&c == &jet[0] || c.is_lepton() || is_displaced(c)) {
        out.push_back(moved(c, strength, added_error));
        continue;
      }
      const float softness = reshuffling / (1 + c.pt * c.pt / (soft_pt * soft_pt)),
                  fate = uniform();
      const int copies = 1 + (fate < softness * most_lost) - (1 - fate < softness * most_lost);
      for (int copy = 0; copy < copies; ++copy) {
        out.push_back(moved(hadronised_anew(c, reshuffling, softness), strength, added_error));
      }
    }
    if (uniform() < share_with_pile_up) add_pile_up(jet, radius, out, first);
  }

 private:
  float noise() { return 2 * uniform() - 1; }
  /// Near enough to a standard normal number.
  float normal() { return noise() + noise() + noise(); }
  float exponential() { return -std::log(1 - 0.9999f * uniform()); }

  Constituent hadronised_anew(Constituent c, float strength, float softness) {
    const float angle = strength * std::min(hadron_kt / c.pt, widest_kick);
    c.pt *= std::exp(softness * soft_pt_smearing * noise());
    c.eta += angle * noise();
    c.phi += angle * noise();
    if (uniform() < softness * most_exchanged) {
      c.charge = -c.charge;
      if (c.kind == Constituent::photon || c.kind == Constituent::neutral_hadron) {
        c.kind = Constituent::photon + Constituent::neutral_hadron - c.kind;
      }
    }
    if (c.is_measured() && uniform() < strength) {
      // A turn keeps how far it lies from the vertex.
      const float across = c.d0 / c.d0_error, along = c.dz / c.dz_error, turn = noise();
      const float cosine = (1 - turn * turn) / (1 + turn * turn),
                  sine = 2 * turn / (1 + turn * turn);
      c.d0 = (cosine * across + sine * along) * c.d0_error;
      c.dz = (cosine * along - sine * across) * c.dz_error;
    }
    return c;
  }

  Constituent moved(Constituent c, float strength, float added_error) {
    const float angle = strength * (c.is_measured() ? measured_track_smearing
                                    : c.charge      ? track_smearing
                                                    : neutral_smearing);
    c.pt *= 1 + strength * pt_smearing * noise();
    c.eta += angle * noise();
    c.phi += angle * noise();
    if (!c.is_measured()) return c;
    for (auto [value, error] : {std::pair(&c.d0, &c.d0_error), std::pair(&c.dz, &c.dz_error)}) {
      *value +=
          *error * (added_error ? added_error * normal() : strength * impact_smearing * noise());
      *error *= std::sqrt(1 + added_error * added_error);
    }
    return c;
  }

  void add_pile_up(std::span<const Constituent> jet, double radius, std::vector<Constituent>& out,
                   std::size_t first) {
    const float amount = uniform();
    // The hardest constituent stays, so that no jet is left empty.
    for (Constituent& c : std::span(out).subspan(first + 1)) {
      if (!c.charge) c.pt -= amount * most_subtracted * exponential();
    }
    const auto gone = std::ranges::remove_if(out.begin() + first, out.end(),
                                             [](const Constituent& c) { return c.pt <= 0; });
    out.erase(gone.begin(), gone.end());

    float eta = 0, phi = 0, pt = 0;
    for (const Constituent& c : jet) {
      eta += c.pt * c.eta;
      phi += c.pt * std::remainder(c.phi - jet[0].phi, float{2 * pi});
      pt += c.pt;
    }
    const bool has_kinds = std::ranges::any_of(jet, &Constituent::kind);
    const bool is_measured = std::ranges::any_of(jet, &Constituent::is_measured);
    const auto scatter = [&](float density, float mean_pt, bool is_charged) {
      const double expected = density * pi * radius * radius / (least_pt + mean_pt);
      for (double passed = exponential(); passed < expected; passed += exponential()) {
        const float apart = radius * std::sqrt(uniform()), angle = pi * noise();
        Constituent c{
            least_pt + mean_pt * exponential(), eta / pt + apart * std::cos(angle),
            std::remainder(jet[0].phi + phi / pt + apart * std::sin(angle), float{2 * pi})};
        const bool either = uniform() < 0.5;
        c.charge = is_charged * (either ? 1 : -1);
        c.kind = !has_kinds   ? Constituent::unknown
                 : is_charged ? Constituent::charged_hadron
                 : either     ? Constituent::photon
                              : Constituent::neutral_hadron;
        if (is_charged && is_measured) {
          c.d0 = normal() * (c.d0_error = soft_d0_error / c.pt + 0.01);
          c.dz = normal() * (c.dz_error = soft_dz_error / c.pt + 0.03);
        }
        out.push_back(c);
      }
    };
    scatter(amount * most_neutral_density, neutral_pt, false);
    scatter(uniform() * most_track_density, track_pt, true);
  }

  std::minstd_rand random_;
  float strength_;
};

}  // namespace

JetBatch smeared(const JetBatch& jets, std::uint64_t seed, float strength) {
  Smearing smearing(seed, strength);
  std::vector<bool> is_mirrored(jets.size());
  JetBatch copy = jets;
  copy.rebuild<Constituent>(name_of(jets.view()), [&](std::size_t row, auto& out) {
    const std::size_t first = out.size();
    smearing.add_jet(jets.jet(row).constituents, jets.radius(), out);
    if (!(is_mirrored[row] = smearing.uniform() < 0.5)) return;
    // The tracks then bend as before in the magnetic field.
    for (Constituent& c : std::span(out).subspan(first)) {
      c.charge = -c.charge;
      c.phi = -c.phi;
      c.d0 = -c.d0;
    }
  });
  copy.erase(small_jets_name);
  for (const std::string& name : {subjets_name(jets.view()), std::string(bjets_name)}) {
    if (!jets.has(name)) continue;
    copy.rebuild<Momentum>(name, [&](std::size_t row, auto& out) {
      for (Momentum p : jets.list<Momentum>(name, row)) {
        out.push_back({p.pt, p.eta, is_mirrored[row] ? -p.phi : p.phi, p.mass});
      }
    });
  }
  return copy;
}

}  // namespace toptag
