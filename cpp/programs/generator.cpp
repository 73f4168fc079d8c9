#include "generator.hpp"

#include <Pythia8Plugins/PowhegHooks.h>

#include <bit>

namespace toptag {
namespace {

constexpr int failures_in_a_row = 20;
// Pythia's default. Its banner is left out, since it would crowd an error out of the log's end.
constexpr const char* usual_settings_folder = "../share/Pythia8/xmldoc";

}  // namespace

Generator::Generator(const char* commands, Level level) : pythia_(usual_settings_folder, false) {
  Pythia8::Settings& settings = pythia_.settings;
  Chances::declare(settings);
  settings.addMode("Toptag:record", 0, true, true, 0, 2);
  settings.addParm("Toptag:maxEta", 0, true, false, 0, 0);
  settings.addFlag("Toptag:dropWeights", false);
  if (!pythia_.readFile(commands)) throw std::runtime_error("Pythia did not accept its settings");
  events_wanted_ = settings.mode("Main:numberOfEvents");
  record_ = static_cast<Record>(settings.mode("Toptag:record"));
  max_eta_ = settings.parm("Toptag:maxEta");
  drops_weights_ = settings.flag("Toptag:dropWeights");
  // Pythia's POWHEG settings do nothing without these hooks.
  if (settings.mode("POWHEG:veto")) {
    pythia_.addUserHooksPtr(std::make_shared<Pythia8::PowhegHooks>());
  }
  if (settings.parm("Toptag:low") > 0) {
    pythia_.addUserHooksPtr(prescale_ = std::make_shared<Prescale>(Chances(settings)));
  }
  if (reuses_showers()) settings.flag("HadronLevel:all", false);
  if (level == Level::hard_process) settings.flag("PartonLevel:all", false);
  if (!pythia_.init()) throw std::runtime_error("Pythia did not start");
}

void Generator::write_lhe(const char* path) {
  Pythia8::LHAupFromPYTHIA8 file(&pythia_.process, &pythia_.info);
  if (!file.openLHEF(path)) throw std::runtime_error("the hard events could not be written");
  file.setInit();
  file.initLHEF();
  for (long made = 0; made < events_wanted_; ++made) {
    if (!next_shower()) throw std::runtime_error("Pythia made no hard event");
    file.setEvent();
    file.eventLHEF();
  }
  file.updateSigma();
  file.closeLHEF(true);
}

bool Generator::next_shower() {
  for (int attempt = 0; attempt < failures_in_a_row && !info().atEndOfFile(); ++attempt) {
    if (pythia_.next()) return true;
  }
  return false;
}

bool Generator::hadronise() {
  pythia_.event = partons_;
  return pythia_.forceHadronLevel(false);
}

bool Generator::next(long events_left) {
  for (int attempt = 0; attempt < failures_in_a_row; ++attempt) {
    if (copies_left_ == 0) {
      if (!next_shower()) return false;
      weight_ = (drops_weights_ ? 1 : info().weight()) * (prescale_ ? prescale_->weight() : 1);
      if (!reuses_showers()) return true;
      copies_left_ = std::min<long>(prescale_->copies(), events_left);
      weight_ /= copies_left_;
      partons_ = event();
    }
    --copies_left_;
    if (hadronise()) return true;
  }
  return false;
}

std::int64_t Generator::shower_number() const {
  const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(x); };
  return bits(info().x1()) ^ std::rotl(bits(info().x2()), 32);
}

double Generator::picobarns(double sum_of_weights) const {
  return prescale_ ? sum_of_weights * prescale_->picobarns_per_weight(info())
                   : info().sigmaGen() * 1e9;
}

}  // namespace toptag
