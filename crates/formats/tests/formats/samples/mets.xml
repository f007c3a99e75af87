<?xml version="1.0" encoding="UTF-8"?>
<mets xmlns="http://www.loc.gov/METS/" xmlns:m="http://www.loc.gov/mods/v3" xmlns:xlink="http://www.w3.org/1999/xlink">
  <metsHdr CREATEDATE="2019-08-09T07:25:35"/>
  <dmdSec ID="issue"><mdWrap><xmlData><m:mods>
    <m:titleInfo><m:nonSort>The</m:nonSort><m:title>Harbour Gazette</m:title></m:titleInfo>
    <m:originInfo eventType="digitization"><m:dateIssued>2019-08-09</m:dateIssued></m:originInfo>
    <m:originInfo><m:dateIssued>1858-12-07</m:dateIssued><m:place><m:placeTerm>Hull</m:placeTerm></m:place></m:originInfo>
  </m:mods></xmlData></mdWrap></dmdSec>
  <dmdSec ID="first"><mdWrap><xmlData><m:mods>
    <m:titleInfo><m:title>Abroad</m:title></m:titleInfo>
    <m:language><m:languageTerm>eng</m:languageTerm></m:language>
  </m:mods></xmlData></mdWrap></dmdSec>
  <fileSec>
    <fileGrp USE="Images"><file ID="I1"><FLocat xlink:href="images/1.tif"/></file></fileGrp>
    <fileGrp USE="Text">
      <file ID="T1"><FLocat xlink:href="file://./alto/1.xml"/></file>
      <file ID="T2"><FLocat xlink:href="alto/2.xml"/></file>
    </fileGrp>
  </fileSec>
  <structMap TYPE="PHYSICAL"><div>
    <div ORDER="2" TYPE="page"><fptr FILEID="T2"/></div>
    <div ORDER="1" TYPE="page">
      <fptr FILEID="I1"/><fptr FILEID="T1"/>
      <div ID="area1"><fptr><area FILEID="T1" BETYPE="IDREF" BEGIN="W2" END="W4"/></fptr></div>
    </div>
  </div></structMap>
  <structMap TYPE="LOGICAL"><div TYPE="ISSUE" DMDID="issue">
    <div ID="art1" TYPE="ARTICLE" DMDID="first">
      <div><fptr><seq><area FILEID="T1" BEGIN="B3"/><area FILEID="T2" BEGIN="B1"/></seq></fptr></div>
    </div>
    <div ID="art2" TYPE="ADVERT" LABEL="Tea"/>
  </div></structMap>
  <structLink><smLink xlink:from="art2" xlink:to="area1"/></structLink>
</mets>
