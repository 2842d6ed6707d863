from facelib.layout import crop_name, new_folder


def test_names_that_a_disk_or_a_loader_would_confuse_get_folders_of_their_own():
    taken, names = (
        set(),
        ["Ada", "ada", "a/b", "a:b", "dev_anand", "Devlin val", "__x", "Jr.", "Jr"],
    )
    assert [new_folder(name, taken) for name in names] == [
        *("Ada", "ada_2", "a_b", "a_b_2", "Dev_anand", "Devlin Val", "_x", "Jr", "Jr_2")
    ]


def test_a_crop_keeps_neither_folders_nor_the_word_for_a_split():
    assert crop_name(r"C:\me\latest test2.png", "f" * 64, 1, 2) == "latest Test2-ffffffff-1-2.jpg"
