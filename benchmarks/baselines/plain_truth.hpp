// Tops and bosons of a Delphes event, found the plain way.
#pragma once

#include <TTreeReaderArray.h>

#include <algorithm>
#include <fastjet/PseudoJet.hh>

struct Heavy {
  int origin;  // The code that a jet file stores.
  fastjet::PseudoJet p;
  std::vector<fastjet::PseudoJet> quarks;

  bool inside(const fastjet::PseudoJet& jet, double radius) const {
    return origin == 0 && p.delta_R(jet) < radius &&
           std::ranges::all_of(quarks, [&](auto& q) { return q.delta_R(jet) < radius; });
  }
};

struct PlainTruth {
  TTreeReader& reader;
  TTreeReaderArray<int> pid{reader, "Particle.PID"}, d1{reader, "Particle.D1"},
      d2{reader, "Particle.D2"};
  TTreeReaderArray<float> px{reader, "Particle.Px"}, py{reader, "Particle.Py"},
      pz{reader, "Particle.Pz"}, e{reader, "Particle.E"};

  fastjet::PseudoJet momentum(int i) { return {px[i], py[i], pz[i], e[i]}; }

  std::vector<int> children(int i) {
    std::vector<int> found;
    if (d1[i] >= 0) found.push_back(d1[i]);
    if (d2[i] >= 0 && d2[i] < d1[i]) found.push_back(d2[i]);
    for (int k = d1[i] + 1; d1[i] >= 0 && k <= d2[i]; ++k) found.push_back(k);
    return found;
  }

  fastjet::PseudoJet sum_of_children(int i) {
    fastjet::PseudoJet sum(0, 0, 0, 0);
    for (int k : children(i)) sum += momentum(k);
    return sum;
  }

  int last(int i) {
    for (int k : children(i)) {
      if (pid[k] == pid[i]) return last(k);
    }
    return i;
  }

  void add_top(int top, std::vector<Heavy>& found) {
    std::vector<int> fermions;
    for (int k : children(top)) {
      for (int f : std::abs(pid[k]) == 24 ? children(last(k)) : std::vector{k}) {
        if (std::abs(pid[f]) < 17) fermions.push_back(f);
      }
    }
    if (fermions.size() != 3) return;
    Heavy hadronic{0, momentum(top)};
    const bool other_frame = (sum_of_children(top) - hadronic.p).modp() > 1e-4 * e[top];
    for (int f : fermions) {
      if (std::abs(pid[f]) > 10) return found.push_back({1, hadronic.p});
      hadronic.quarks.push_back(other_frame && last(f) != f ? sum_of_children(f) : momentum(f));
    }
    found.push_back(hadronic);
  }

  std::vector<Heavy> read() {
    std::vector<Heavy> found;
    const int count = pid.GetSize();
    for (int i = 0; i < count; ++i) {
      const int kind = std::abs(pid[i]);
      if (kind == 6 && last(i) == i) add_top(i, found);
      if (kind >= 23 && kind <= 25 && last(i) == i && momentum(i).m() >= 10) {
        found.push_back({kind == 25 ? 2 : kind == 23 ? 3 : 4, momentum(i)});
      }
    }
    return found;
  }
};
