"""An LHE file of Pythia's hard processes, laid out as MadGraph's are."""

import gzip

import pythia8

XSEC = 1.5
SETTINGS = [
    "Beams:eCM = 13000",
    "Top:gg2ttbar = on",
    "PhaseSpace:pTHatMin = 550",
    "PartonLevel:all = off",
    "HadronLevel:all = off",
    "24:onMode = off",
    "24:onIfAny = 1 2 3 4",
    "Print:quiet = on",
]


def weight_of(number):
    return -1.0 if number % 10 == 0 else 1.0 + number % 3


def write_lhe(path, count):
    pythia = pythia8.Pythia("", False)
    for setting in SETTINGS:
        pythia.readString(setting)
    pythia.init()
    lines = ['<LesHouchesEvents version="3.0">', "<header>", "  0 = ickkw", "</header>", "<init>"]
    lines += ["2212 2212 6500 6500 0 0 247000 247000 -4 1", f"{XSEC} 0.01 3 1", "</init>"]
    for number in range(count):
        pythia.next()
        particles = [pythia.process[i] for i in range(3, pythia.process.size())]
        lines += ["<event>", f"{len(particles)} 1 {weight_of(number)} 600 0.0078 0.1"]
        for index, p in enumerate(particles):
            status = -1 if index < 2 else 1 if p.isFinal() else 2
            mothers = (0, 0) if index < 2 else (p.mother1() - 2, max(p.mother1(), p.mother2()) - 2)
            fields = (
                p.id(),
                status,
                *mothers,
                p.col(),
                p.acol(),
                p.px(),
                p.py(),
                p.pz(),
                p.e(),
                p.m(),
            )
            lines.append(" ".join(map(str, fields)) + " 0 9")
        lines.append("</event>")
    with gzip.open(path, "wt") as file:
        print(*lines, "</LesHouchesEvents>", sep="\n", file=file)
