// A jet file's columns for one view, by TTreeReader, FastJet and fjcontrib.
// Usage: plain_loop EVENTS OUTPUT eflow|tower RADIUS PT_MIN PT_MAX [keep|subtract|SOFTKILLER_CELL]
#include <TError.h>
#include <TFile.h>
#include <TTree.h>
#include <TTreeReader.h>

#include <fastjet/ClusterSequence.hh>
#include <fastjet/contrib/Nsubjettiness.hh>
#include <fastjet/contrib/SoftDrop.hh>
#include <list>
#include <map>
#include <optional>

#include "plain_cleaning.hpp"
#include "plain_truth.hpp"

using fastjet::PseudoJet;

// A constituent's user index holds its charge and the code of its kind.
int charge_of(const PseudoJet& p) { return p.user_index() >> 3; }
int kind_of(const PseudoJet& p) { return p.user_index() & 7; }

struct Source {
  TTreeReaderArray<float> pt, eta, phi;
  std::optional<TTreeReaderArray<int>> charge, pid;
  int kind;

  Source(TTreeReader& reader, const std::string& name, const std::string& pt_name, int kind = 0)
      : pt(reader, (name + pt_name).c_str()),
        eta(reader, (name + ".Eta").c_str()),
        phi(reader, (name + ".Phi").c_str()),
        kind(kind) {
    if (name != "EFlowTrack") return;
    charge.emplace(reader, "EFlowTrack.Charge");
    pid.emplace(reader, "EFlowTrack.PID");
  }
  int user_index(std::size_t i) {
    if (!charge) return kind;
    const int species = std::abs((*pid)[i]);
    return 8 * (*charge)[i] + (species == 11 ? 4 : species == 13 ? 5 : kind);
  }
};

// Branches are made when the first row names them; later rows set them in the same order.
struct Output {
  TTree* tree;
  std::list<float> numbers;
  std::list<std::vector<float>> lists;
  std::list<float>::iterator number = numbers.end();
  std::list<std::vector<float>>::iterator list = lists.end();

  void set(const std::string& name, double value) {
    if (number == numbers.end()) tree->Branch(name.c_str(), &*(number = numbers.emplace(number)));
    *number++ = value;
  }
  template <class Field>
  void set(const std::string& name, const std::vector<PseudoJet>& items, Field field) {
    if (list == lists.end()) tree->Branch(name.c_str(), &*(list = lists.emplace(list)));
    list->clear();
    for (const PseudoJet& item : items) list->push_back(std::invoke(field, item));
    ++list;
  }
  void set(const std::string& name, const std::vector<PseudoJet>& items, bool massive) {
    set(name + "_pt", items, &PseudoJet::pt);
    set(name + "_eta", items, massive ? &PseudoJet::eta : &PseudoJet::rap);
    set(name + "_phi", items, &PseudoJet::phi_std);
    if (massive) set(name + "_mass", items, [](auto& p) { return std::max(p.m(), 0.0); });
  }
  void fill() {
    tree->Fill();
    number = numbers.begin();
    list = lists.begin();
  }
};

double over(double a, double b) { return b > 0 ? a / b : 0; }

void describe_subjet(Output& row, const std::string& name, const PseudoJet* subjet) {
  double tracks = 0, track_pt = 0, wtrk = 0, charge = 0, pt = 0, wcalo = 0, hardest = 0, pairs = 0;
  const auto parts = subjet ? subjet->constituents() : std::vector<PseudoJet>();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const double own = parts[i].pt(), width = own * parts[i].delta_R(*subjet);
    pt += own;
    wcalo += width;
    hardest = std::max(hardest, parts[i].e() / subjet->e());
    if (charge_of(parts[i])) {
      ++tracks;
      track_pt += own;
      wtrk += width;
      charge += own * charge_of(parts[i]);
    }
    for (std::size_t j = 0; j < i; ++j) {
      pairs += 2 * own * parts[j].pt() * std::pow(parts[i].squared_distance(parts[j]), 0.1);
    }
  }
  row.set(name + "_ntrk", tracks);
  row.set(name + "_wtrk", over(wtrk, track_pt));
  row.set(name + "_wcalo", over(wcalo, pt));
  row.set(name + "_efrac", hardest);
  row.set(name + "_cbeta", over(pairs, pt * pt));
  row.set(name + "_charge", over(charge, track_pt));
}

void describe_jet(Output& row, const std::string& view, const PseudoJet& jet, double radius) {
  using namespace fastjet::contrib;
  static const auto measure = [&](int n) {
    return Nsubjettiness(n, OnePass_KT_Axes(), NormalizedMeasure(1, radius));
  };
  static const Nsubjettiness measures[]{measure(1), measure(2), measure(3), measure(4)};
  row.set("pt", jet.pt());
  row.set("eta", jet.eta());
  row.set("phi", jet.phi_std());
  row.set("mass", std::max(jet.m(), 0.0));
  static const SoftDrop soft_drop(0, 0.1, radius);
  row.set("softdrop_mass", std::max(soft_drop(jet).m(), 0.0));
  double tau[4];
  for (int n = 0; n < 4; ++n) tau[n] = measures[n](jet);
  row.set("tau21", over(tau[1], tau[0]));
  row.set("tau32", over(tau[2], tau[1]));
  row.set("tau43", over(tau[3], tau[2]));

  const auto parts = sorted_by_pt(jet.constituents());
  const fastjet::ClusterSequence small(parts, fastjet::JetDefinition(fastjet::kt_algorithm, 0.2));
  const auto subjets = sorted_by_pt(small.inclusive_jets(0.05 * jet.pt()));
  const auto apart = [&](std::size_t a, std::size_t b) {
    return b < subjets.size() ? subjets[a].delta_R(subjets[b]) : 0;
  };
  row.set("dr12", apart(0, 1));
  row.set("dr23", apart(1, 2));
  row.set("dr31", apart(0, 2));
  for (std::size_t i = 0; i < 3; ++i) {
    describe_subjet(row, "sub" + std::to_string(i + 1), i < subjets.size() ? &subjets[i] : nullptr);
  }
  row.set(view, parts, false);
  if (view == "eflow") {
    row.set("eflow_charge", parts, charge_of);
    row.set("eflow_kind", parts, kind_of);
  }
  row.set(view + "_subjet", subjets, true);
}

int main(int argc, char** argv) {
  gErrorIgnoreLevel = kError;  // There is no dictionary for Delphes' classes.
  const std::string view = argv[3];
  const double radius = std::stod(argv[4]), pt_min = std::stod(argv[5]),
               pt_max = std::stod(argv[6]);
  TFile input(argv[1]);
  TTreeReader reader("Delphes", &input);
  std::list<Source> sources;
  if (view == "tower") {
    sources.emplace_back(reader, "Tower", ".ET");
  } else {
    sources.emplace_back(reader, "EFlowTrack", ".PT", 1);
    sources.emplace_back(reader, "EFlowPhoton", ".ET", 3);
    sources.emplace_back(reader, "EFlowNeutralHadron", ".ET", 2);
  }
  Source small_jets(reader, "Jet", ".PT");
  TTreeReaderArray<float> small_mass(reader, "Jet.Mass"), weight(reader, "Event.Weight");
  TTreeReaderArray<unsigned> tags(reader, "Jet.BTag"), flavours(reader, "Jet.Flavor");
  const std::string cleaning = argc > 7 ? argv[7] : "keep";
  std::optional<TTreeReaderArray<int>> from_pile_up;
  if (cleaning != "keep") from_pile_up.emplace(reader, "EFlowTrack.IsRecoPU");
  std::optional<PlainTruth> truth;
  if (reader.GetTree()->GetBranch("Particle.PID")) truth.emplace(reader);

  TFile output(argv[2], "RECREATE", "", 501);
  Output row{new TTree("jets", "")}, top_row{new TTree("tops", "")};
  const fastjet::JetDefinition antikt(fastjet::antikt_algorithm, radius);
  std::vector<PseudoJet> particles, neutrals;
  while (reader.Next()) {
    particles.clear();
    neutrals.clear();
    for (Source& source : sources) {
      for (std::size_t i = 0, count = source.pt.GetSize(); i < count; ++i) {
        if (source.pt[i] == 0) continue;
        if (from_pile_up && (std::abs(source.eta[i]) >= 4 || (source.charge && (*from_pile_up)[i])))
          continue;
        auto& list = from_pile_up && !source.charge ? neutrals : particles;
        list.push_back(fastjet::PtYPhiM(source.pt[i], source.eta[i], source.phi[i]));
        list.back().set_user_index(source.user_index(i));
      }
    }
    if (from_pile_up) std::ranges::copy(cleaned(neutrals, cleaning), std::back_inserter(particles));
    const fastjet::ClusterSequence sequence(particles, antikt);
    const auto jets = sorted_by_pt(sequence.inclusive_jets());
    const auto heavy = truth ? truth->read() : std::vector<Heavy>();
    for (const Heavy& top : heavy) {
      if (top.origin != 0) continue;
      top_row.set("pt", top.p.pt());
      top_row.set("contained",
                  std::ranges::any_of(jets, [&](auto& j) { return top.inside(j, radius); }));
      top_row.fill();
    }
    for (std::size_t rank = 0; rank < jets.size() && jets[rank].pt() >= pt_min; ++rank) {
      const PseudoJet& jet = jets[rank];
      if (jet.pt() >= pt_max || std::abs(jet.eta()) >= 2) continue;
      int origin = truth ? 5 : 6;
      for (const Heavy& h : heavy)
        origin = h.p.delta_R(jet) < radius ? std::min(origin, h.origin) : origin;
      row.set("entry", reader.GetCurrentEntry());
      row.set("rank", rank);
      row.set("weight", weight[0]);
      row.set("origin", origin);
      row.set("matched", origin == 0);
      row.set("contained",
              std::ranges::any_of(heavy, [&](auto& h) { return h.inside(jet, radius); }));
      std::vector<PseudoJet> nearby, bjets;
      for (std::size_t i = 0; i < tags.GetSize(); ++i) {
        const double pt = small_jets.pt[i], eta = small_jets.eta[i], phi = small_jets.phi[i];
        PseudoJet small(pt * std::cos(phi), pt * std::sin(phi), pt * std::sinh(eta),
                        std::hypot(pt * std::cosh(eta), double{small_mass[i]}));
        if (small.delta_R(jet) >= radius + 0.4) continue;
        small.set_user_index(i);
        nearby.push_back(small);
        if (tags[i] & 1) bjets.push_back(small);
      }
      row.set("btag", std::ranges::any_of(bjets, [&](auto& b) { return b.delta_R(jet) < radius; }));
      const auto copy = [&](const std::string& name, auto& chosen, auto& stored) {
        row.set(name, chosen, [&](const PseudoJet& j) { return stored[j.user_index()]; });
      };
      const auto copy_momenta = [&](const std::string& name, auto& chosen) {
        copy(name + "_pt", chosen, small_jets.pt);
        copy(name + "_eta", chosen, small_jets.eta);
        copy(name + "_phi", chosen, small_jets.phi);
        copy(name + "_mass", chosen, small_mass);
      };
      copy_momenta("bjet", bjets);
      copy_momenta("small_jet", nearby);
      copy("small_jet_tags", nearby, tags);
      copy("small_jet_flavour", nearby, flavours);
      describe_jet(row, view, jet, radius);
      row.fill();
    }
  }
  output.Write();
  output.Close();
  return reader.GetEntryStatus() != TTreeReader::kEntryBeyondEnd;
}
