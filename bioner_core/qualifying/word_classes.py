"""The classes of English words that the rules need in order to tell where a phrase ends."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


AUXILIARIES = _words(
    "is are was were be been being am has have had do does did can could may might must shall "
    "should will would"
)
VERBS = AUXILIARIES | _words(
    "appear appears seem seems remain remains show shows reveal reveals suggest suggests indicate "
    "indicates demonstrate demonstrates occur occurs develop develops cause causes induce induces "
    "exist exists include includes report reports admits endorses complains states notes presents "
    "denies denied feels felt found seen shown known given taken made became underwent took got "
    "began went came gave led leads reduces increases prevents inhibits requires continues "
    "receive receives exhibit exhibits represents plays"
)
PREPOSITIONS = _words(
    "in on at to for with within without by from after before during following upon under over "
    "among amongst between across through throughout into onto against despite since until via "
    "per than as about around near along toward towards versus vs compared due secondary prior "
    "regarding using receiving taking like unlike beyond besides apart aside"
)
CLAUSE_EDGES = _words(
    "; : . ! ? -- — • but however although though whereas while whilst yet except excepting "
    "because so thus therefore hence which who whom whose that when where whether if unless "
    "then instead rather only just still nevertheless nonetheless i he she it we they there "
    "suggesting indicating showing demonstrating confirming"
)
CONJUNCTIONS = _words("and or nor and/or &")
ALTERNATIVES = _words("or nor and/or")
# After “no fever,” or “no fever and”, these begin something that is there.
AFFIRMING = _words(
    "a an the his her their its this these some mild mildly moderate slight slightly minimal "
    "small trace positive normal stable good persistent continued ongoing occasional all both "
    "most one two three more less fewer"
)
# “No sign of X” and “no criteria for X” deny X itself.
EVIDENCE = _words(
    "evidence sign signs symptom symptoms history hx finding findings feature features case cases "
    "episode episodes report reports complaint complaints diagnosis indication indications "
    "presence occurrence incidence development recurrence trace traces expression use intake "
    "administration instance instances criteria suspicion concern suggestion suggestive "
    "indicative diagnostic typical risk risks detection amount amounts type form kind"
)
# “No effect of X” and “no X relief” take it for granted that there is X.
PRESUPPOSING = _words(
    "effect effects impact influence role benefit benefits advantage efficacy change changes "
    "difference differences improvement worsening progression exacerbation aggravation "
    "resolution relief reduction decrease increase inhibition suppression prevention protection "
    "regression remission response responses control treatment treatments therapy therapies cure "
    "cause causes etiology aetiology explanation mechanism mechanisms study studies trial trials "
    "data information knowledge understanding consensus model models marker markers predictor "
    "predictors factor factors management severity duration course alteration alterations "
    "modification interaction interactions comparison measure assessment analysis research "
    "attenuation potentiation enhancement recovery reversal specificity screening test testing "
    "survival outcome outcomes pathogenesis doubt origin augmentation dose doses"
)
# “No patient had a rash” denies the rash.
SUBJECTS = _words(
    "patient patients subject subjects participant participants person persons people individual "
    "individuals man men woman women child children infant infants boy boys girl girls volunteer "
    "volunteers human humans animal animals rat rats mouse mice rabbit rabbits dog dogs monkey "
    "monkeys inpatient inpatients outpatient outpatients controls one"
)
