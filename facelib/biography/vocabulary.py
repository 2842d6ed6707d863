"""The fixed English word lists that captions and file names are read with."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RELATIONS = _words("""
    father mother parents parent wife wives husband spouse partner son sons daughter daughters child
    children brother brothers sister sisters sibling siblings uncle aunt cousin nephew niece widow
    grandfather grandmother grandparents grandson granddaughter grandchildren stepfather stepmother
    stepson stepdaughter girlfriend boyfriend fiance fiancee mistress lover friend friends colleague
    colleagues teammate teammates mentor teacher tutor rival successor predecessor assistant
    father-in-law mother-in-law half-brother half-sister ex-wife ex-husband fan fans supporters
""")

# Both lists start from the examples in Appendix I.
POSITIVE = _words("""
    crop cropped portrait address addresses addressing pose poses posing speak speaks speaking waves
    waving delivers honored honoured taken poster headshot official performing playing pictured
""")
NEGATIVE = RELATIONS | _words("and with puppet family meets meeting group team")

# Words that come before a name and are no part of it.
TITLES = _words("""
    mr mrs ms miss dr prof professor sir dame lord lady madame mme shri sri smt president premier
    minister chancellor secretary senator sen representative rep congressman congresswoman governor
    mayor ambassador judge justice speaker chairman king queen prince princess emperor empress duke
    duchess pope bishop archbishop cardinal reverend rev rabbi general gen admiral colonel major
    captain lieutenant sergeant coach manager director producer actor actress singer author young
    ceo president-elect
""")
PARTICLES = _words("al bin da de del della der di du el ibn la le van von y")
GENERATIONS = _words("jr sr jnr snr")
# "Mrs. Morton" is the subject on her own page, and his wife on her husband's.
SHARED_WITH_A_SPOUSE = _words("mrs madame mme lady smt")

# Capitalised at the start of a sentence, yet no one's name.
OPENERS = _words("""
    a an the in on at by of for from to with and as after before during while when since although
    his her their this that these then former left right top bottom above below front back here
    portrait photo photograph picture painting drawing sketch engraving cartoon caricature statue
    bust official signature autograph
""")

# A run of capitalised words with one of these names a place, an event or a thing.
THINGS = _words("""
    academy airport arena army assembly association avenue award awards bank bridge building castle
    cathedral cemetery center centre ceremony championship championships church city club college
    commission committee company conference congress convention corporation council county court cup
    day department election embassy empire expo factory federation festival final force forum
    foundation gala gallery games garden gardens hall hospital hotel house institute international
    island islands journal kingdom laboratory lake league library magazine medal memorial model
    monument mount museum national nations navy new north office olympics open orchestra palace park
    parliament party press prize project railway records republic review river road royal school
    season senate series show society south square stadium state states station street studio
    studios summit temple theater theatre times tour tournament tower trophy union united university
    war week world american british english french german indian european
    january february july september october november december
""")

# "The Curie medal" and "a signed Ronaldo shirt" do not promise the person.
KEEPSAKES = _words("shirt jersey memorabilia exhibit exhibition museum memorial medal award family")
LIKENESSES = _words("portrait photo photograph picture image statue bust likeness mugshot face")
