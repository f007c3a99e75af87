<?xml version="1.0" encoding="UTF-8"?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
  <Page imageFilename="scan.png" imageWidth="900" imageHeight="600" primaryLanguage="German">
    <ReadingOrder>
      <OrderedGroup id="all">
        <OrderedGroupIndexed id="later" index="1">
          <RegionRefIndexed index="1" regionRef="table"/>
          <RegionRefIndexed index="0" regionRef="lines"/>
        </OrderedGroupIndexed>
        <RegionRefIndexed index="0" regionRef="words"/>
      </OrderedGroup>
    </ReadingOrder>
    <TextRegion id="unlisted">
      <Coords><Point x="10" y="500"/><Point x="210" y="560"/></Coords>
      <TextEquiv><Unicode>Gedruckt in Ba-
sel</Unicode></TextEquiv>
    </TextRegion>
    <TableRegion id="table">
      <Coords points="10,300 400,400"/>
      <TextRegion id="cell"><TextEquiv><Unicode>Weizen &amp; Korn</Unicode></TextEquiv></TextRegion>
      <TableCell id="other"><TextLine><TextEquiv><Unicode>12</Unicode></TextEquiv></TextLine></TableCell>
    </TableRegion>
    <TextRegion id="lines">
      <TextLine>
        <Coords points="10,100 310,100 310,130 10,130"/>
        <Word><Coords points="10,100 60,130"/><TextEquiv><Unicode>Ans</Unicode></TextEquiv></Word>
        <Word><Coords points="70,100 150,130"/><TextEquiv><Unicode>Wien</Unicode></TextEquiv></Word>
        <TextEquiv index="2"><Unicode>Ans Wieu</Unicode></TextEquiv>
        <TextEquiv index="1"><Unicode>Aus Wien.</Unicode></TextEquiv>
      </TextLine>
      <TextEquiv><Unicode>Aus Wien.</Unicode></TextEquiv>
    </TextRegion>
    <TextRegion id="words">
      <TextLine>
        <Word><Coords points="10,10 110,40"/><TextEquiv><Unicode>Zürich</Unicode></TextEquiv></Word>
        <Word><Glyph><TextEquiv><Unicode>a</Unicode></TextEquiv></Glyph><Glyph><TextEquiv><Unicode>m</Unicode></TextEquiv></Glyph></Word>
      </TextLine>
    </TextRegion>
  </Page>
</PcGts>
