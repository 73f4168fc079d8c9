#include "particle_lists.hpp"

#include <TDatabasePDG.h>
#include <classes/DelphesFactory.h>

namespace toptag {
namespace {

// In GeV. The stock cards give a jet its flavour from the partons above 1.
constexpr double least_parton_pt = 0.9;

const TParticlePDG* known(const Pythia8::Particle& particle) {
  return TDatabasePDG::Instance()->GetParticle(particle.id());
}

}  // namespace

ParticleLists::ParticleLists(Delphes& delphes)
    : factory_(*delphes.GetFactory()),
      all_(*delphes.ExportArray("allParticles")),
      stable_(*delphes.ExportArray("stableParticles")),
      partons_(*delphes.ExportArray("partons")) {}

// Pythia's first entry stands for the whole event and is left out, which shifts every index.
Candidate* ParticleLists::candidate_of(const Pythia8::Particle& from) {
  const TParticlePDG* properties = known(from);
  Candidate* to = factory_.NewCandidate();
  to->PID = from.id();
  to->Status = from.statusHepMC();
  to->Charge = properties ? static_cast<int>(properties->Charge() / 3) : -999;
  to->Mass = from.m();
  std::tie(to->M1, to->M2) = std::pair(from.mother1() - 1, from.mother2() - 1);
  std::tie(to->D1, to->D2) = std::pair(from.daughter1() - 1, from.daughter2() - 1);
  to->Momentum.SetXYZT(from.px(), from.py(), from.pz(), from.e());
  to->Position.SetXYZT(from.xProd(), from.yProd(), from.zProd(), from.tProd());
  to->DecayPosition.SetXYZT(from.xDec(), from.yDec(), from.zDec(), from.tDec());
  return to;
}

void ParticleLists::fill(const Pythia8::Event& event, Record record, double max_eta) {
  const double least_pt_over_p = max_eta ? 1 / std::cosh(max_eta) : 0;
  for (int index = 1; index < event.size(); ++index) {
    const Pythia8::Particle& each = event[index];
    const bool is_parton = each.idAbs() <= 5 || each.idAbs() == 15 || each.isGluon();
    const bool is_read = each.isFinal() || (is_parton && each.pT() > least_parton_pt);
    if (record != Record::whole && (!is_read || each.pT() < least_pt_over_p * each.pAbs()))
      continue;
    Candidate* candidate = candidate_of(each);
    if (record == Record::whole) all_.Add(candidate);
    if (known(each) && (each.isFinal() || is_parton)) {
      (each.isFinal() ? stable_ : partons_).Add(candidate);
    }
  }
  if (record == Record::decays) add_decays(event);
}

/// The resonances and their daughters, linked anew. The truth trusts links only in a record that
/// has a gluon, so one of those stays too.
void ParticleLists::add_decays(const Pythia8::Event& event) {
  std::vector<int> kept, place(event.size(), -1);
  bool has_gluon = false;
  for (int index = 1; index < event.size(); ++index) {
    const Pythia8::Particle& each = event[index];
    const bool is_first_gluon = each.isGluon() && !std::exchange(has_gluon, true);
    if (!each.isResonance() && !event[each.mother1()].isResonance() && !is_first_gluon) continue;
    place[index] = kept.size();
    kept.push_back(index);
  }
  for (const int index : kept) {
    const Pythia8::Particle& each = event[index];
    Candidate* candidate = candidate_of(each);
    std::tie(candidate->M1, candidate->M2) = std::pair(place[each.mother1()], -1);
    std::tie(candidate->D1, candidate->D2) =
        each.isResonance() ? std::pair(place[each.daughter1()], place[each.daughter2()])
                           : std::pair(-1, -1);
    all_.Add(candidate);
  }
}

}  // namespace toptag
