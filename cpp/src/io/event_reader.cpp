#include "io/event_reader.hpp"

#include <xxhash.h>

#include <format>

namespace toptag {

EventReader::EventReader(const DelphesFile& file, const ReadPlan& plan)
    : file_(file),
      records_(file.path()),
      btag_bit_(plan.btag.bit),
      number_(open<std::int64_t>(branches::event, "Number")),
      weight_(open<float>(branches::event, "Weight")),
      boundaries_(&file.leaf(branches::event, "Weight").first_entries) {
  if (btag_bit_ < 0 || btag_bit_ > 31) {
    throw Error(std::format("There is no BTag bit {}. Give 0 to 31.", btag_bit_));
  }
  if (plan.eflow) {
    const auto has = [&](const BranchSpec& spec) { return file.has(spec); };
    for (const BranchSpec& spec : branches::eflow(has)) eflow_.push_back(open_constituents(spec));
  }
  if (plan.tower) tower_.push_back(open_constituents(branches::tower));
  if (plan.btag.branch != "none") {
    const BranchSpec spec = branches::jets(plan.btag.branch);
    bjets_.emplace(open_directions(spec), open<float>(spec, "Mass"),
                   open<std::uint32_t>(spec, "BTag"));
  }
  const BranchSpec& particle = branches::particle;
  if (plan.truth == ReadPlan::Truth::required ||
      (plan.truth == ReadPlan::Truth::if_present && file.has(particle))) {
    particles_.emplace(open<std::int32_t>(particle, "PID"), open<std::int32_t>(particle, "D1"),
                       open<std::int32_t>(particle, "D2"), open<float>(particle, "Px"),
                       open<float>(particle, "Py"), open<float>(particle, "Pz"),
                       open<float>(particle, "E"));
  }
  for (const BranchSpec& spec : {branches::jets(), branches::track, branches::photon,
                                 branches::hadron, branches::candidate, branches::tower}) {
    if (file.has(spec)) key_sources_.push_back(open_directions(spec));
  }
}

EventReader::Directions EventReader::open_directions(const BranchSpec& spec) {
  return {open<float>(spec, spec.class_name == "Tower" ? "ET" : "PT"), open<float>(spec, "Eta"),
          open<float>(spec, "Phi")};
}

EventReader::Constituents EventReader::open_constituents(const BranchSpec& spec) {
  Constituents source{open_directions(spec)};
  if (spec.class_name != "Tower") source.charge.emplace(open<std::int32_t>(spec, "Charge"));
  return source;
}

Error EventReader::bad_event(std::int64_t entry, const std::string& cause) const {
  return {file_.path(), std::format("entry {} cannot be used: {}. Produce the file again, or copy "
                                    "it without that entry.",
                                    entry, cause)};
}

void EventReader::require_lengths(std::int64_t entry,
                                  std::initializer_list<std::size_t> lengths) const {
  if (std::ranges::min(lengths) != std::ranges::max(lengths)) {
    throw bad_event(entry, "a branch has the wrong number of values");
  }
}

std::int64_t EventReader::number(std::int64_t entry) {
  const auto values = number_[entry];
  require_lengths(entry, {values.size(), 1});
  return values[0];
}

float EventReader::weight(std::int64_t entry) {
  const auto values = weight_[entry];
  require_lengths(entry, {values.size(), 1});
  if (!std::isfinite(values[0])) throw bad_event(entry, "its weight is not finite");
  return values[0];
}

// The stored jets are few and outlast skimming. An event without any goes by its constituents.
std::uint64_t EventReader::key(std::int64_t entry) {
  for (Directions& source : key_sources_) {
    if (source.pt[entry].empty()) continue;
    std::uint64_t hash = 0;
    for (const auto values : {source.pt[entry], source.eta[entry], source.phi[entry]}) {
      hash = XXH3_64bits_withSeed(values.data(), values.size_bytes(), hash);
    }
    return hash;
  }
  const std::int64_t empty_event = number(entry);
  return XXH3_64bits(&empty_event, sizeof empty_event);
}

void EventReader::read_constituents(View view, std::span<Constituents> sources,
                                    std::int64_t entry) {
  for (auto& [directions, charge] : sources) {
    const auto pt = directions.pt[entry], eta = directions.eta[entry], phi = directions.phi[entry];
    const auto charges = charge ? (*charge)[entry] : std::span<const std::int32_t>();
    require_lengths(entry,
                    {pt.size(), eta.size(), phi.size(), charge ? charges.size() : pt.size()});
    event_.add(view, pt, eta, phi, charges);
  }
}

void EventReader::read_bjets(std::int64_t entry) {
  auto& [directions, masses, tags] = *bjets_;
  const auto pt = directions.pt[entry], eta = directions.eta[entry], phi = directions.phi[entry];
  const auto mass = masses[entry];
  const auto bits = tags[entry];
  require_lengths(entry, {pt.size(), eta.size(), phi.size(), mass.size(), bits.size()});
  event_.add_bjets(pt, eta, phi, mass, bits, btag_bit_);
}

const Event& EventReader::event(std::int64_t entry) {
  event_.eflow.clear();
  event_.tower.clear();
  event_.bjets.clear();
  read_constituents(View::eflow, eflow_, entry);
  read_constituents(View::tower, tower_, entry);
  if (bjets_) read_bjets(entry);
  return event_;
}

std::optional<std::vector<HeavyParticle>> EventReader::truth(std::int64_t entry) {
  if (!particles_) return {};
  auto& [pid, d1, d2, px, py, pz, e] = *particles_;
  const auto identities = pid[entry];
  if (!has_heavy_particles(identities)) return std::vector<HeavyParticle>();
  const ParticleRecord record{identities, d1[entry], d2[entry], px[entry],
                              py[entry],  pz[entry], e[entry]};
  require_lengths(entry, {identities.size(), record.d1.size(), record.d2.size(), record.px.size(),
                          record.py.size(), record.pz.size(), record.e.size()});
  try {
    return find_heavy_particles(record);
  } catch (const Error& problem) {
    throw Error(file_.path(), std::format("the truth of entry {} cannot be used: {}. Give a file "
                                          "with the whole Particle branch.",
                                          entry, problem.what()));
  }
}

}  // namespace toptag
