#pragma once

#include <Pythia8/Event.h>
#include <TObjArray.h>
#include <classes/DelphesClasses.h>
#include <modules/Delphes.h>

namespace toptag {

/// How much of the generator's record a card can write.
enum class Record { whole, decays, none };

/// The three lists from which a Delphes card starts. Without the whole record, they have only what
/// toptag's own cards read, which saves a sixth of the time.
class ParticleLists {
 public:
  explicit ParticleLists(Delphes& delphes);
  /// A `max_eta` other than 0 holds for all but the whole record.
  void fill(const Pythia8::Event& event, Record record, double max_eta);

 private:
  Candidate* candidate_of(const Pythia8::Particle& particle);
  void add_decays(const Pythia8::Event& event);

  DelphesFactory& factory_;
  TObjArray &all_, &stable_, &partons_;
};

}  // namespace toptag
