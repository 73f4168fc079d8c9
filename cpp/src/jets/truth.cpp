#include "jets/truth.hpp"

#include "jets/truth_decays.hpp"

namespace toptag {
namespace decays {
namespace {

constexpr int neutral_pion = 111;

bool has_equal_lengths(const ParticleRecord& r) {
  const auto fits = [&](auto column) { return column.size() == r.pid.size(); };
  const auto may_lack = [&](auto column) { return column.empty() || fits(column); };
  return std::ranges::all_of(std::array{r.px, r.py, r.pz, r.e}, fits) &&
         std::ranges::all_of(std::array{r.d1, r.status, r.m1, r.m2}, may_lack) &&
         r.d1.size() == r.d2.size() && r.m2.size() <= r.m1.size();
}

std::vector<Axis> axes_of(const Decay& decay, bool (*is_wanted)(int pid)) {
  std::vector<Axis> axes;
  for (const Product& product : decay.products) {
    if (is_wanted(product.pid)) axes.push_back(product.p.axis());
  }
  return axes;
}

/// Nothing for a top that does not decay to three fermions.
std::optional<HeavyParticle> top_of(const Decay& decay) {
  if (axes_of(decay, is_fermion).size() != 3) return {};
  const auto is_seen = [](int pid) { return is_quark(pid) || (is_lepton(pid) && pid % 2); };
  const bool is_hadronic = axes_of(decay, is_lepton).empty();
  return HeavyParticle{is_hadronic ? Origin::hadronic_top : Origin::leptonic_top, decay.p,
                       decay.p.axis(), axes_of(decay, is_seen)};
}

/// Only a decay to two quarks or to two gluons has prongs. Radiation beside quarks does not count.
HeavyParticle boson_of(const Decay& decay) {
  const Origin kind = decay.pid == higgs_boson ? Origin::higgs
                      : decay.pid == z_boson   ? Origin::z
                                               : Origin::w;
  HeavyParticle boson{kind, decay.p, decay.p.axis()};
  if (decay.products.empty()) return boson;
  std::vector<Axis> partons = axes_of(decay, is_quark);
  if (partons.empty()) partons = axes_of(decay, [](int pid) { return pid == gluon; });
  const bool is_hadronic = std::ranges::all_of(decay.products, [](const Product& product) {
    return is_quark(product.pid) || product.pid == gluon || product.pid == photon;
  });
  boson.prongs = is_hadronic && partons.size() == 2 ? partons : std::vector<Axis>();
  return boson;
}

EventTruth heavy_particles(const Decays& decays) {
  if (!decays) return {};
  const auto is_finite = [](const Product& x) {
    return std::isfinite(x.p.px + x.p.py + x.p.pz + x.p.e);
  };
  std::vector<HeavyParticle> found;
  for (const Decay& decay : *decays) {
    if (!is_finite(decay) || !std::ranges::all_of(decay.products, is_finite)) return {};
    if (!is_either(decay.pid, top)) {
      found.push_back(boson_of(decay));
    } else if (decay.products.empty()) {
      return {};
    } else if (const auto particle = top_of(decay)) {
      found.push_back(*particle);
    }
  }
  return found;
}

}  // namespace
}  // namespace decays

bool HeavyParticle::is_contained(Axis jet, double radius) const {
  return prongs && !prongs->empty() && is_matched(jet, radius) &&
         std::ranges::all_of(*prongs, [&](Axis prong) { return distance(prong, jet) < radius; });
}

// A skim that keeps both the shower's gluons and the lightest hadrons keeps tops too.
bool rules_out_heavy_particles(std::span<const std::int32_t> pid) {
  using namespace decays;
  return std::ranges::none_of(pid, is_heavy) && std::ranges::contains(pid, gluon) &&
         std::ranges::contains(pid, neutral_pion);
}

EventTruth follow_daughters(const ParticleRecord& record) {
  if (!decays::has_equal_lengths(record)) return {};
  return decays::heavy_particles(decays::by_links(record));
}

EventTruth find_heavy_particles(const ParticleRecord& record) {
  if (rules_out_heavy_particles(record.pid)) return std::vector<HeavyParticle>();
  if (!decays::has_equal_lengths(record)) return {};
  if (EventTruth linked = follow_daughters(record)) return linked;
  return decays::heavy_particles(decays::by_balance(record));
}

JetTruth truth_of(Axis jet, double radius, const EventTruth& heavy) {
  if (!heavy) return {};
  JetTruth truth{Origin::other};
  for (const HeavyParticle& particle : *heavy) {
    if (particle.is_matched(jet, radius)) truth.origin = std::min(truth.origin, particle.kind);
  }
  bool decay_is_lost = false;
  for (const HeavyParticle& particle : *heavy) {
    if (particle.kind != truth.origin || !particle.is_matched(jet, radius)) continue;
    truth.contained |= particle.is_contained(jet, radius);
    decay_is_lost |= !particle.prongs;
  }
  return decay_is_lost && !truth.contained ? JetTruth() : truth;
}

}  // namespace toptag
