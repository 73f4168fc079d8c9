// An example analysis: the mass of pairs of top-tagged jets, as in a search for Z' -> ttbar.
//
//   toptag tag events.root -o scores.root
//   root -l -b -q 'zprime.C("events.root", "scores.root", "zprime.root")'   One file's histogram.
//   root -l -b -q 'zprime.C("samples.csv", "search", 140)'                  The search in 140/fb.
//
// docs/searches.md describes the search. The events need Delphes' Electron and Muon branches, which
// its stock cards write.
R__LOAD_LIBRARY(libDelphes)

#include <ExRootAnalysis/ExRootTreeReader.h>
#include <TCanvas.h>
#include <TChain.h>
#include <TClonesArray.h>
#include <TFile.h>
#include <TH1D.h>
#include <THStack.h>
#include <TLegend.h>
#include <TSystem.h>
#include <TTreeReader.h>
#include <TTreeReaderValue.h>
#include <classes/DelphesClasses.h>

#include <ROOT/RCsvDS.hxx>
#include <ROOT/RDataFrame.hxx>
#include <filesystem>
#include <map>
#include <optional>
#include <toptag/macros.hpp>

// In GeV. Softer tops seldom fit into a jet of R = 0.8.
constexpr double search_min_pt = 500;

struct FatJet {
  TLorentzVector p;
  float chance;  // Of a tag: 0 or 1 as it was found, or the mistag chance.
};

/// What one kind of event gives.
struct Yields {
  TH1D mass{"mtt", ";m_{t#bar{t}} [GeV];Events", 50, 0, 5000};
  TH1D cut_flow{"cut_flow", ";;Events", 4, 0, 4};
  static constexpr const char* cuts[]{"all events", "two hard jets", "one tag or more", "two tags"};

  Yields() {
    for (TH1D* each : {&mass, &cut_flow}) each->SetDirectory(nullptr);
    for (int cut = 0; cut < 4; ++cut) cut_flow.GetXaxis()->SetBinLabel(cut + 1, cuts[cut]);
  }

  void add_event(const std::vector<FatJet>& jets, double weight) {
    cut_flow.Fill(0.0, weight);
    if (jets.size() < 2) return;
    cut_flow.Fill(1, weight);
    std::vector<float> chances;
    for (const FatJet& jet : jets) chances.push_back(jet.chance);
    for (const int tags : {1, 2}) {
      cut_flow.Fill(1 + tags, weight * toptag::weight_for_at_least(chances, tags));
    }
    // Each pair enters with its chance to be the two hardest tagged jets.
    for (std::size_t second = 1; second < jets.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        double chance = chances[first] * chances[second];
        for (std::size_t i = 0; i < second; ++i) chance *= i == first ? 1 : 1 - chances[i];
        if (chance > 0) mass.Fill((jets[first].p + jets[second].p).M(), weight * chance);
      }
    }
  }
};

template <class Object>
bool any_within(const TClonesArray* objects, const TLorentzVector& jet, double distance,
                double pt) {
  for (const TObject* entry : *objects) {
    const TLorentzVector p = static_cast<const Object*>(entry)->P4();
    if (p.Pt() > pt && p.DeltaR(jet) < distance) return true;
  }
  return false;
}

/// With `is_qcd`, each jet counts by its chance of a mistag, and not by its own tag.
Yields analyse(const std::string& events, const std::string& scores, double min_pt, bool is_qcd) {
  TChain chain("Delphes"), friends("toptag");
  if (!chain.Add(events.c_str(), 0))
    throw toptag::Error(events + ": no Delphes tree. Check the path.");
  if (!friends.Add(scores.c_str(), 0))
    throw toptag::Error(scores + ": no friend tree. Run 'toptag tag'.");
  ExRootTreeReader reader(&chain);
  const TClonesArray *event_branch = reader.UseBranch("Event"),
                     *small_jets = reader.UseBranch("Jet");
  const TClonesArray *electrons = reader.UseBranch("Electron"), *muons = reader.UseBranch("Muon");
  if (!event_branch || !small_jets || !electrons || !muons) {
    throw toptag::Error(events +
                        ": it lacks Event, Jet, Electron or Muon. Use a stock Delphes card.");
  }
  if (!friends.GetBranch("medium"))
    throw toptag::Error(scores + ": no working points. Calibrate the tagger.");
  if (is_qcd && !friends.GetBranch("mistag_medium"))
    throw toptag::Error(scores + ": no mistag chances. Calibrate the tagger on QCD jets.");
  TTreeReader tags(&friends);
  TTreeReaderValue<Long64_t> number(tags, "number");
  TTreeReaderValue<double> held_out_weight(tags, "weight");
  TTreeReaderValue<std::vector<float>> pt(tags, "pt"), eta(tags, "eta"), phi(tags, "phi"),
      mass(tags, "mass");
  TTreeReaderValue<std::vector<bool>> medium(tags, "medium"), scored(tags, "scored");
  std::optional<TTreeReaderValue<std::vector<float>>> mistag;
  if (is_qcd) mistag.emplace(tags, "mistag_medium");

  const toptag::Error misaligned(scores + ": not the friend of " + events +
                                 ". Tag that file itself.");
  if (friends.GetEntries() != reader.GetEntries()) throw misaligned;
  Yields yields;
  Long64_t fat_jets = 0, without_small_jet = 0;
  for (Long64_t entry = 0; reader.ReadEntry(entry) && tags.Next(); ++entry) {
    const auto* event = static_cast<const Event*>(event_branch->At(0));
    if (event->Number != *number) throw misaligned;

    std::vector<FatJet> jets;
    for (std::size_t i = 0; i < pt->size(); ++i) {
      TLorentzVector jet;
      jet.SetPtEtaPhiM(pt->at(i), eta->at(i), phi->at(i), mass->at(i));
      // An isolated lepton is clustered like anything else, and can pass for a prong.
      if (any_within<Electron>(electrons, jet, 1.0, 25) || any_within<Muon>(muons, jet, 1.0, 25))
        continue;
      ++fat_jets;
      without_small_jet += !any_within<Jet>(small_jets, jet, 0.8, 20);
      if (!scored->at(i) || jet.Pt() < min_pt) continue;
      jets.push_back({jet, is_qcd ? (*mistag)->at(i) : medium->at(i)});
    }
    const auto* hepmc = dynamic_cast<const HepMCEvent*>(event);
    const double weight = hepmc ? hepmc->Weight : static_cast<const LHEFEvent*>(event)->Weight;
    yields.add_event(jets, weight * *held_out_weight);
  }
  // Event numbers repeat from file to file, but another file's jets point elsewhere.
  if (without_small_jet > fat_jets / 3) throw misaligned;
  return yields;
}

int zprime(const char* events, const char* scores, const char* output) {
  return toptag::exit_status([&] {
    const Yields yields = analyse(events, scores, 0, false);
    toptag::write_whole(output, [&](const std::string& path) {
      TFile(path.c_str(), "CREATE").WriteTObject(&yields.mass);
    });
    std::cout << yields.mass.GetEntries() << " events have two top-tagged jets" << std::endl;
  });
}

using Roles = std::map<std::string, Yields>;

/// The expected events of each role, in `luminosity` inverse femtobarns.
Roles analyse_samples(const std::filesystem::path& table, double luminosity) {
  if (gSystem->AccessPathName(table.c_str()))
    throw toptag::Error(table.string() + ": no such table of samples. Check the path.");
  auto rows = ROOT::RDF::FromCSV(table.string(), true, ',', -1, {{"xsec", 'D'}});
  const auto column = [&](const char* name) { return *rows.Take<std::string>(name); };
  const auto names = column("role"), events = column("events"), scores = column("scores");
  const auto picobarns = *rows.Take<double>("xsec");
  const auto folder = table.parent_path();
  Roles roles;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& role = names[i];
    if (role != "signal" && role != "top" && role != "qcd")
      throw toptag::Error(table.string() + ": a role is " + role + ". Give signal, top or qcd.");
    const Yields own =
        analyse(folder / events[i], folder / scores[i], search_min_pt, role == "qcd");
    const double scale = 1000 * luminosity * picobarns[i] / own.cut_flow.GetBinContent(1);
    roles[role].mass.Add(&own.mass, scale);
    roles[role].cut_flow.Add(&own.cut_flow, scale);
  }
  return roles;
}

void print_cut_flow(const Roles& roles) {
  std::printf("%-16s", "");
  for (const auto& [role, yields] : roles) std::printf("%26s", role.c_str());
  for (int cut = 1; cut <= 4; ++cut) {
    std::printf("\n%-16s", Yields::cuts[cut - 1]);
    for (const auto& [role, yields] : roles) {
      std::printf("%14.4g +- %-8.2g", yields.cut_flow.GetBinContent(cut),
                  yields.cut_flow.GetBinError(cut));
    }
  }
  std::printf("\nQCD's tags are estimated from each jet's mistag chance.\n");
}

void draw(Roles roles, double luminosity, const std::string& path) {
  TCanvas canvas("toptag_zprime", "", 700, 550);
  THStack backgrounds("backgrounds", ";m_{t#bar{t}} [GeV];Events / 200 GeV");
  TLegend legend(0.6, 0.68, 0.88, 0.88, Form("Two top tags, %g fb^{-1}", luminosity));
  for (const auto& [role, label, colour] :
       {std::tuple("qcd", "QCD estimate", kP10Blue), std::tuple("top", "t#bar{t}", kP10Yellow),
        std::tuple("signal", "Z'", kP10Red)}) {
    TH1D& mass = roles[role].mass;
    mass.Rebin(2);
    mass.SetLineColor(colour);
    const bool is_signal = std::string(role) == "signal";
    if (is_signal) mass.SetLineWidth(2);
    if (!is_signal) mass.SetFillColor(colour);
    if (!is_signal) backgrounds.Add(&mass, "hist");
    legend.AddEntry(&mass, label, is_signal ? "l" : "f");
  }
  const double highest = std::max(backgrounds.GetMaximum(), roles["signal"].mass.GetMaximum());
  backgrounds.SetMinimum(highest / 3e3);
  backgrounds.SetMaximum(3 * highest);
  backgrounds.Draw();
  backgrounds.GetXaxis()->SetRangeUser(800, 4000);
  roles["signal"].mass.Draw("hist same");
  legend.SetBorderSize(0);
  legend.Draw();
  canvas.SetLogy();
  canvas.SetTicks();
  canvas.RedrawAxis();
  canvas.SaveAs(path.c_str());
}

/// Writes the folder `output`, with the histograms and their plot.
int zprime(const char* samples, const char* output, double luminosity) {
  return toptag::exit_status([&] {
    toptag::write_whole(output, [&](const std::string& folder) {
      const Roles roles = analyse_samples(samples, luminosity);
      std::filesystem::create_directory(folder);
      TFile file((folder + "/histograms.root").c_str(), "CREATE");
      for (const auto& [role, yields] : roles) {
        file.WriteTObject(&yields.mass, ("mtt_" + role).c_str());
        file.WriteTObject(&yields.cut_flow, ("cut_flow_" + role).c_str());
      }
      draw(roles, luminosity, folder + "/mass.pdf");
      print_cut_flow(roles);
    });
  });
}
