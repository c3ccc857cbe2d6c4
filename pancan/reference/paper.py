"""The genes that the G-DESC-E paper names. Its candidates are shown for comparison and feed no score."""

METABOLIC_GENES = ("ATPAF1", "ECHDC1")
KNOWN_GENES = ("CHD6", "FLII", "TP53INP2", "RGL2")

# By "pan-cancer" or by organ, as `organ_of` names it.
CANDIDATES = {
    "pan-cancer": ("KDM5C", "CDC42BPB", "CKAP4", "KMT2D", "PBX2", "RESF1", "FAM120A", "BTBD9", "RNF103"),
    "lung": ("SCG5", "TM4SF4", "TFF3", "ADCYAP1", "ALDH1A1", "SCG2"),
    "breast": ("C13orf42", "LALBA", "GC", "GPRC5A"),
    "colon": ("GPRC5A", "ATP1B3", "SPINK4", "PHGR1", "DSG2", "DSC2"),  # DSG2 in its figure, DSC2 in its text
    "brain": ("STMN2", "OLFM1", "ATP1A3", "SCG5", "ATRNL1", "DNM1"),
}
